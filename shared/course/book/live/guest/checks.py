"""Runs a lab's checks in this process, with an alarm in place of a second one."""

import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from traceback import StackSummary
from typing import Any

import pytest

from shared.cli import stages
from shared.course.book.live.guest import alarm
from shared.course.book.live.guest.folders import Texts
from shared.course.book.live.guest.labs import folder_with
from shared.course.lab.blame import Witness
from shared.course.lab.checker import Trial
from shared.course.lab.explanation import explained, not_run, settled, success
from shared.course.lab.verdict import PATIENCE, Verdict
from shared.text import visible

os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"


class QuickWitness(Witness):
    """The page's Python can report exceptions alone. Tracing slows every call."""

    @contextmanager
    def watching(self) -> Iterator[None]:
        package, monitoring = stages.package_of(self.folder), vars(sys)["monitoring"]
        tool, raising = monitoring.DEBUGGER_ID, monitoring.events.RAISE

        def on_raise(code: object, offset: int, error: BaseException) -> None:
            frame = sys._getframe(1)
            if frame.f_globals.get("__package__") == package:
                with suppress(RecursionError):  # The stack may be full already.
                    raised = (None, error, error.__traceback__)
                    self.on_event(frame, "exception", raised)

        self.bug = self.doubt = ""
        monitoring.use_tool_id(tool, "witness")
        monitoring.register_callback(tool, raising, on_raise)
        monitoring.set_events(tool, raising)
        try:
            yield
        finally:
            monitoring.free_tool_id(tool)


class TimedTrial(Trial):
    def pytest_runtest_setup(self) -> None:
        alarm.wind()

    def pytest_runtest_teardown(self) -> None:
        alarm.wind(0)

    def give_up(self, stack: StackSummary) -> None:
        if self.witness.place(stack):  # Otherwise it has stopped, and this is pytest.
            self.fail(self.witness.stuck(PATIENCE, stack))
            pytest.fail("It was stopped.")


def prepare() -> None:
    """Import now what a check would import late, and be timed for."""
    import httpcore  # noqa: F401
    import respx  # noqa: F401

    import shared.sessions  # noqa: F401


def run(name: str, files: Texts, applied: str, width: int) -> dict[str, Any]:
    prepare()
    folder = folder_with(name, files)
    verdict = Verdict()
    trial = TimedTrial(folder.path, folder.lab.orders(), verdict.take)
    trial.witness = QuickWitness(**vars(trial.witness))
    with (
        tempfile.TemporaryDirectory() as scratch,
        redirect_stdout(io.StringIO()),
        alarm.if_stuck(trial.give_up),
    ):
        trial.run(Path(scratch))
    if settled(verdict, folder.lab).problem:
        rows = list(explained(verdict, folder.lab, width))
        state = None if verdict.trouble else "started"
    else:
        state = "applied" if applied == folder.code_print().hex() else "solved"
        rows = [success(verdict, state)]
    return {
        "state": state,
        "rows": [[(visible(text), style) for text, style in row] for row in rows],
        "notRun": not_run(verdict),
    }
