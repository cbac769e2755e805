"""Kills v5 at 200 random moments, resumes it each time, and counts what was lost.

Run `python -m measure.crashes` in tests/ (POSIX). Each step appends its own number to a
log, so the log shows what really ran, and the requests show what the agent remembered.
"""

import collections
import itertools
import json
import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from harness import call, say, stream
from shared.mock import strict
from shared.mock.engine import error
from shared.mock.server import serving

KILLS, SESSIONS = 200, 10


class Model:
    def __init__(self):
        self.numbers, self.asked = itertools.count(), threading.Event()
        self.heard, self.refused = set(), 0

    def respond(self, request):
        body = json.loads(request.content)
        self.asked.set()
        try:
            messages = strict.accepted(body, 10**6)
        except ValueError as why:
            self.refused += 1
            return error(400, str(why))
        if "tools" not in body:
            return stream(say("Steps were taken."))
        last = messages[-1]["content"].split("\n\n")[-1]
        self.heard.add(last)
        if last == "finish":
            return stream(say("done"))
        step = f"step-{next(self.numbers)}."
        reply = call("bash", command=f"echo {step} | tee -a log; seq 3000")
        return stream({**reply, "reasoning_content": "One more."})


def audit(folder, model, tally):
    contents, commands = set(), ""
    answered, asked = set(), set()
    for line in (folder / "s.jsonl").read_bytes().splitlines():
        try:
            entry = json.loads(line)
        except ValueError:
            tally["torn lines"] += 1
            continue
        tally["compactions"] += "summary" in entry
        contents.add(entry.get("content"))
        answered.add(entry.get("tool_call_id"))
        for made in entry.get("tool_calls", []):
            asked.add(made["id"])
            commands += made["function"]["arguments"]
    ran = (folder / "log").read_text().split()
    tally["commands run"] += len(ran)
    tally["calls left with an unknown outcome"] += len(asked - answered)
    tally["FAULT: sent but not saved"] += len(model.heard - contents)
    tally["FAULT: run but not saved"] += sum(step not in commands for step in ran)
    tally["FAULT: run twice"] += len(ran) - len(set(ran))
    tally["FAULT: requests refused"] += model.refused


def kill_and_resume(folder, chance, tally):
    model, null = Model(), subprocess.DEVNULL
    quiet = {"cwd": folder, "stdin": null, "stdout": null, "stderr": null}
    with serving(model.respond) as server:
        argv = [
            sys.executable,
            "-m",
            "shared",
            "v5",
            "s.jsonl",
            "--yes",
            "--model",
            "m",
        ]
        argv += ["--base-url", server.url, "--max-steps", "9999", "-p"]
        for number in range(KILLS // SESSIONS):
            model.asked.clear()
            with subprocess.Popen([*argv, f"go {number}"], **quiet) as agent:
                if chance.random() < 0.9:  # The rest die while they start.
                    model.asked.wait(30)
                time.sleep(chance.uniform(0, 0.3))
                agent.kill()
            tally["kills"] += 1
            resumed = subprocess.run([*argv, "finish"], **quiet)
            tally["FAULT: failed resumes"] += resumed.returncode != 0
    audit(folder, model, tally)


def main():
    chance, tally = random.Random(1), collections.Counter({"torn lines": 0})
    for _ in range(SESSIONS):
        with tempfile.TemporaryDirectory() as folder:
            kill_and_resume(Path(folder), chance, tally)
    for name, number in tally.items():
        print(f"{number:6}  {name}")
    return any(number for name, number in tally.items() if name.startswith("FAULT"))


if __name__ == "__main__":
    sys.exit(main())
