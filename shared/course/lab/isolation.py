"""Runs the checker in a process of its own: the code on trial may never return."""

import contextlib
import json
import os
import sys
import tempfile
import threading
import time
import traceback
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from shared import process
from shared.course.lab.catalogue import Lab, all_labs
from shared.course.lab.verdict import PATIENCE, Verdict
from shared.course.player import child_environment

if TYPE_CHECKING:
    from shared.course.lab.checker import Trial

WAITING = 4  # A check may last this many times as long, on a computer that is busy.
MAX_MEMORY = 2_000_000_000


def judge(folder: Path, lab: Lab, patience: float = PATIENCE) -> Verdict:
    with tempfile.TemporaryDirectory() as temporary:
        report = Path(temporary) / "verdict.json"
        argv = [sys.executable, "-P", "-c", f"import {__name__} as m; m.main()"]
        argv += [os.path.abspath(folder), lab.name, str(report), str(patience)]
        env = {k: v for k, v in child_environment().items() if k[:7] != "PYTEST_"}
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        env.pop("PYTHONOPTIMIZE", None)  # It would take the asserts out.
        finished = process.run(argv, Path(temporary), env, timeout=180)
        if report.exists():
            return Verdict(**json.loads(report.read_bytes()))
    how = "never ended" if finished.status is None else "were ended from inside"
    return Verdict(problem=f"The checks {how}. {finished.output[-300:]}")


def main() -> None:
    from shared.course.lab.checker import Trial  # Only this process needs pytest.

    if sys.platform == "linux":  # An endless loop may well append to a list.
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    folder, name, path, patience = sys.argv[1:]
    trial, report = Trial(Path(folder), all_labs()[name]), Path(path)
    arguments = trial, report, float(patience)
    threading.Thread(target=stop_if_stuck, args=arguments, daemon=True).start()
    save(trial.run(report.parent), report)


def stop_if_stuck(trial: "Trial", report: Path, patience: float) -> None:
    check, worked, began = None, 0.0, 0.0
    while True:
        time.sleep(0.1)
        if trial.current is None or trial.current is not check:
            check, worked, began = trial.current, time.process_time(), time.monotonic()
        lasted = time.monotonic() - began
        if time.process_time() - worked > patience or lasted > patience * WAITING:
            break
    stack = sys._current_frames()[threading.main_thread().ident or 0]
    problem = trial.witness.stuck(lasted, traceback.extract_stack(stack))
    save(trial.fail(problem), report)
    os._exit(1)


def save(verdict: Verdict, report: Path) -> None:
    report.write_text(json.dumps(asdict(verdict), default=repr), encoding="utf-8")
