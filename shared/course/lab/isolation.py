"""Runs the checker in a process of its own: the code on trial may never return."""

import contextlib
import json
import os
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from shared.commands import process
from shared.course.lab.catalogue import Lab
from shared.course.lab.own import lab_at
from shared.course.lab.verdict import PATIENCE, Verdict
from shared.course.player import child_environment

if TYPE_CHECKING:
    from shared.course.lab.checker import Trial

WAITING = 4  # A check may last this many times as long, on a computer that is busy.
MAX_MEMORY = 2_000_000_000


class Time(NamedTuple):
    """In seconds."""

    computing: float
    in_all: float

    @staticmethod
    def now() -> "Time":
        return Time(time.process_time(), time.monotonic())

    @staticmethod
    def since(start: "Time") -> "Time":
        now = Time.now()
        return Time(now.computing - start.computing, now.in_all - start.in_all)


class Stuck(NamedTuple):
    check: Any
    spent: Time
    problem: str


def judge(folder: Path, lab: Lab, patience: float = PATIENCE) -> Verdict:
    with tempfile.TemporaryDirectory() as temporary:
        report = Path(temporary) / "verdict.json"
        argv = [sys.executable, "-P", "-c", f"import {__name__} as m; m.main()"]
        argv += [os.path.abspath(folder), lab.address, str(report), str(patience)]
        finished = process.run(argv, Path(temporary), environment(), timeout=180)
        if report.exists():
            return Verdict(**json.loads(report.read_bytes()))
    how = "never ended" if finished.status is None else "were ended from inside"
    return Verdict(problem=f"The checks {how}. {finished.output[-300:]}")


def environment() -> dict[str, str]:
    env = {k: v for k, v in child_environment().items() if k[:7] != "PYTEST_"}
    env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    env.pop("PYTHONOPTIMIZE", None)  # It would take the asserts out.
    return env


def main() -> None:
    from shared.course.lab.checker import Trial  # Only this process needs pytest.

    limit_memory()
    folder, address, path, patience = sys.argv[1:]
    trial, report = Trial(Path(folder), lab_at(address)), Path(path)
    arguments = trial, report, float(patience)
    threading.Thread(target=stop_if_stuck, args=arguments, daemon=True).start()
    save(trial.run(report.parent), report)


def limit_memory() -> None:
    if sys.platform == "linux":  # An endless loop may well append to a list.
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))


def stop_if_stuck(trial: "Trial", report: Path, patience: float) -> None:
    stuck = wait_until_stuck(trial, lambda _: Time(patience, patience * WAITING))
    save(trial.fail(stuck.problem), report)
    os._exit(1)


def wait_until_stuck(trial: "Trial", limit: Callable[[Any], Time]) -> Stuck:
    check, began = None, Time.now()
    while True:
        time.sleep(0.05)
        if check is None or trial.current is not check:
            check, began = trial.current, Time.now()
            continue
        spent, most = Time.since(began), limit(check)
        if spent.computing > most.computing or spent.in_all > most.in_all:
            break
    stack = sys._current_frames()[threading.main_thread().ident or 0]
    problem = trial.witness.stuck(spent.in_all, traceback.extract_stack(stack))
    return Stuck(check, spent, problem)


def save(verdict: Verdict, report: Path) -> None:
    report.write_text(json.dumps(asdict(verdict), default=repr), encoding="utf-8")
