# python run_docetl.py GOAL [IN_FLIGHT]. Without a number, DocETL keeps its defaults.
import json
import os
import sys
from importlib.metadata import version
from pathlib import Path

import docetl

goal, *in_flight = sys.argv[1:]
docetl.default_model = os.environ["OPENCLAW_MODEL"]
if in_flight:
    docetl.max_threads = int(in_flight[0])

rows = (
    docetl.read_dir("tickets")
    .map(prompt="{{ input.text }}\n" + goal, output={"schema": {"items": "string"}})
    .collect()
)
Path("results.json").write_text(json.dumps([[row["filename"], row["items"]] for row in rows]))
Path("version").write_text(version("docetl"))
