# python run_lotus.py GOAL [IN_FLIGHT]. Without a number, LOTUS keeps its defaults, which allow 64.
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import lotus
import pandas

goal, *in_flight = sys.argv[1:]
options = {}
if in_flight:
    options["max_batch_size"] = int(in_flight[0])
lotus.settings.configure(lm=lotus.models.LM(os.environ["OPENCLAW_MODEL"], **options))

files = sorted(Path("tickets").iterdir())
table = pandas.DataFrame({"text": [file.read_text() for file in files]}).sem_map(goal + ": {text}")
Path("results.json").write_text(json.dumps([[file.name, items] for file, items in zip(files, table["_map"])]))
Path("version").write_text(version("lotus-ai"))
