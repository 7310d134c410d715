# python label_docetl.py LABEL…, in a folder with tickets.json. One call at a time, as the other contenders make them.
import json
import os
import sys
from pathlib import Path

import docetl

labels = ", ".join(sys.argv[1:])
docetl.default_model = "openai/" + os.environ["OPENCLAW_MODEL"]
docetl.max_threads = 1

rows = (
    docetl.read_json("tickets.json")
    .map(
        prompt="Ticket: {{ input.text }}\nWhich of these is the ticket about: " + labels + "?",
        output={"schema": {"label": f"enum[{labels}]"}, "mode": "structured_output"},
        litellm_completion_kwargs={"temperature": 0},
        skip_on_error=True,
    )
    .collect()
)
Path("docetl.json").write_text(json.dumps({row["index"]: row["label"] for row in rows}))
