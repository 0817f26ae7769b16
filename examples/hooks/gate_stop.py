"""A coding agent's stop hook: it sends the agent back with Gate's findings until the change passes.

Its arguments go to `gate check`. Exit code 2 keeps the agent working, with stderr as its next instruction. Exit code 0
lets it stop, and a `systemMessage` on stdout is shown to the person.
"""

import hashlib
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 5  # how often the agent is sent back in one turn
SECONDS = float(os.environ.get("GATE_STOP_SECONDS", "540"))  # less than the hook's timeout, which lets the agent stop
FEEDBACK_CHARS = 8000
SEND_BACK = 2
ADVICE = {
    "BLOCK": "Gate blocks this change. Fix the code; do not weaken the tests or gate.yml.",
    "ERROR": "Gate could not judge this change. Fix the cause, or tell the user why you cannot.",
}


def ask_gate(folder: str, arguments: list[str]) -> tuple[str, str]:
    """The verdict and the report. The exit code would not do: it is 0 for a BLOCK under an advisory posture."""
    command, pipe = ["gate", "check", *arguments, "--format", "text"], subprocess.PIPE
    try:
        gate = subprocess.Popen(command, cwd=folder, stdout=pipe, stderr=pipe, encoding="utf-8", errors="replace")
    except OSError as error:
        return "ERROR", f"ERROR  gate could not start: {error}"
    try:
        report, log = gate.communicate(timeout=SECONDS)
    except subprocess.TimeoutExpired:
        gate.terminate()  # unlike a kill, this lets Gate end the suite and remove its temporary checkouts
        gate.communicate()
        return "ERROR", f"ERROR  gate did not finish in {SECONDS:g} s"
    verdict = report.partition(" ")[0]
    return (verdict, report) if verdict in ("PASS", "SKIP", *ADVICE) else ("ERROR", f"ERROR  no verdict\n{log}")


def let_stop(message: str) -> int:
    print(json.dumps({"systemMessage": f"Gate: {message}"}))
    return 0


def main() -> int:
    event = json.load(sys.stdin)
    # Outside the checkout, where an agent that cleans up would start the count again.
    tally = Path(tempfile.gettempdir(), f"gate-stop-{hashlib.sha256(event['session_id'].encode()).hexdigest()}")
    rounds = int(tally.read_text()) if event.get("stop_hook_active") and tally.exists() else 0
    verdict, report = ask_gate(os.environ.get("CLAUDE_PROJECT_DIR") or event["cwd"], sys.argv[1:])
    if verdict in ADVICE and rounds < ROUNDS:
        tally.write_text(str(rounds + 1))
        print(f"{ADVICE[verdict]}\n\n{report[-FEEDBACK_CHARS:]}", file=sys.stderr)
        return SEND_BACK
    tally.unlink(missing_ok=True)
    headline = report.partition("\n")[0]
    if verdict in ADVICE:
        return let_stop(f"{headline}. The agent was sent back {ROUNDS} times, and the change has not passed.")
    if "\nRead before merging\n" in report:
        return let_stop(f"{headline}. There are findings to read before merging, in report.html.")
    return let_stop(headline)


if __name__ == "__main__":
    sys.exit(main())
