"""Runs in the process that holds a student's code. It goes on after a failure, and
notes each outcome at once, since the process may not live to run the next check."""

import _thread
import faulthandler
import json
import os
import signal
import sys
import threading
import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from shared.cli import stages
from shared.course.lab.checker import Trial, applies, unwritten
from shared.course.lab.explanation import sentence_of
from shared.course.lab.grading.orders import JOURNAL, ORDERS, WORK, Orders
from shared.course.lab.isolation import Time, limit_memory, wait_until_stuck
from shared.course.lab.own import lab_at
from shared.course.lab.verdict import Verdict
from shared.course.scorecard import FAILED, NOT_RUN, PASSED

GRACE = 1  # seconds in which a check that is stopped must end
IMPORTS = "imports our stage"


def main() -> None:
    limit_memory()
    here = Path.cwd()
    orders = Orders(**json.loads((here / ORDERS).read_bytes()))
    trial = Trial(here / WORK, lab_at(orders.lab))
    examiner = Examiner(trial, orders, here / JOURNAL)
    if sys.platform == "win32":  # There the lecturer's Ctrl-C would fail a check.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, examiner.interrupt)
    threading.Thread(target=examiner.watch, daemon=True).start()
    vars(os)["_exit"] = sys.exit  # A new process for each check would be slow.
    verdict = trial.run(here, examiner)
    if not examiner.has_begun:
        examiner.write(problem=verdict.problem)
    elif problem := unwritten(trial.folder):
        examiner.write(unwritten=problem.partition("\n")[0])
    examiner.exit(0)  # The code may have left a thread running.


class Examiner:
    """A plugin of pytest, around the trial's own."""

    def __init__(self, trial: Trial, orders: Orders, journal: Path) -> None:
        self.trial, self.orders = trial, orders
        self.journal = journal.open("ab", buffering=0)
        self.exit, self.stderr = os._exit, os.dup(2)  # before anything replaces them
        self.has_begun = False
        self.began, self.outcome = Time.now(), {"status": NOT_RUN, "message": ""}
        self.stopped: Any = None  # the last check that took too long
        self.why_stopped = ""

    def write(self, **record: object) -> None:
        self.journal.write(json.dumps(record).encode() + b"\n")

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        items[:] = filter(applies, items)
        if self.orders.checks is None:
            self.write(listed=[described(item) for item in items])
        else:
            items[:] = [item for item in items if key_of(item) in self.orders.checks]

    def pytest_runtest_logstart(self) -> None:
        self.trial.verdict, self.has_begun = Verdict(), True

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self.write(began=key_of(item))
        self.began, self.outcome = Time.now(), {"status": NOT_RUN, "message": ""}
        # A long sum or a regular expression lets no other thread of Python's run.
        most = self.orders.limit(key_of(item)).in_all + 5 * GRACE
        faulthandler.dump_traceback_later(most, exit=True, file=self.stderr)
        result = yield
        spent = Time.since(self.began)
        self.write(check=key_of(item), spent=spent, **self.outcome)
        if borrowed := stage_imported():
            self.write(note=f"{IMPORTS} {borrowed}")
        return result

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """No error gets through to pytest, which would stop."""
        problem = ""
        try:
            yield
        except BaseException as error:
            if isinstance(error, pytest.skip.Exception):
                return
            problem = self.trial.verdict.problem or type(error).__name__
        problem = self.why_stopped if item is self.stopped else problem
        self.outcome = {"status": FAILED if problem else PASSED, "message": problem}

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        error = call.excinfo and call.excinfo.value
        if (
            error
            and call.when == "setup"
            and not isinstance(error, pytest.skip.Exception)
        ):
            problem = f"The check could not be set up: {error!r:.200}"
            self.outcome = {"status": FAILED, "message": problem}

    def watch(self) -> None:
        while True:
            item, spent, self.why_stopped = wait_until_stuck(self.trial, self.limit)
            self.stopped = item
            self.write(hang=self.orders.note_hang(key_of(item), spent))
            self.stop(item)

    def limit(self, item: pytest.Item) -> Time:
        return self.orders.limit(key_of(item))

    def stop(self, item: pytest.Item) -> None:
        """By an exception if the code lets one through, or else with the process."""
        began = Time.now()
        while self.trial.current is item:
            _thread.interrupt_main(signal.SIGTERM)
            time.sleep(0.05)
            if Time.since(began).in_all > GRACE:
                self.write(check=key_of(item), status=FAILED, message=self.why_stopped)
                self.exit(1)

    def interrupt(self, *_: object) -> None:
        if self.trial.current and self.trial.current is self.stopped:
            pytest.fail(self.why_stopped)


def key_of(item: Any) -> str:
    return f"{item.path.stem}::{item.nodeid.partition('::')[2]}"


def described(item: Any) -> dict[str, object]:
    stage = f"v{stages.number_of(Path(item.config.getoption('--folder')))}"
    case = item.name.partition("[")[2].removesuffix("]").split("-")
    case = "-".join(part for part in case if part != stage)
    return {
        "key": key_of(item),
        "name": sentence_of(item.originalname) + (f" ({case})" if case else ""),
        "stage": item.module.STAGE,
        "is_newer": bool(item.get_closest_marker("newer")),
    }


def stage_imported() -> str:
    """A stage's script holds only the mock's rules."""
    for name in list(sys.modules):
        stage, _, module = name.partition(".")
        if stage in stages.NAMES and module not in ("", "script"):
            return stage
    return ""
