"""An agent that does as a script says: `scripted_agent.py SCRIPT.json`, with a list of steps for each role."""

import json
import os
import sys
import time
from pathlib import Path

script = Path(sys.argv[1])
role, steps = os.environ["GATE_FILL_ROLE"], json.loads(script.read_text())
step = steps[role].pop(0)
script.write_text(json.dumps(steps))
with script.with_suffix(".briefs").open("a") as log:
    log.write(sys.stdin.read())
for name, text in step.get("write", {}).items():
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).unlink() if text is None else Path(name).write_text(text)
time.sleep(step.get("sleep", 0))
print(step.get("say") or f"Here is {{what}} I found.\n```json\n{json.dumps(step.get('reply'))}\n```")
sys.exit(step.get("exit", 0))
