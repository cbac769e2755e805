"""Runs the stage checks on a learner's folder, and puts a failure in plain words.

pytest runs in a process of its own, because the code on trial may never return.
"""

import ast
import contextlib
import json
import os
import sys
import tempfile
import threading
import traceback
from collections.abc import Generator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from shared import process
from shared.cli import stages
from shared.course.changes import sources
from shared.course.player import child_environment

PATIENCE = 5  # seconds for one check; ours need a fraction of one
RELEASE = "Started with Pinocchio"  # and its version: the last line of a LAB.md
MAX_MEMORY = 2_000_000_000


@dataclass
class Verdict:
    passed: int = 0
    total: int = 0
    check: str = ""  # the name of the test that failed
    stage: int = 0  # whose check that is
    problem: str = ""  # empty: solved
    sent: list[Any] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)  # that ended a turn
    printed: str = ""


def judge(folder: Path, stage: int) -> Verdict:
    if problem := unreadable(folder, stage):
        return Verdict(problem=problem)
    with tempfile.TemporaryDirectory() as temporary:
        report = Path(temporary) / "verdict.json"
        argv = [sys.executable, "-P", "-m", "shared.course.lab.checker"]
        env = {k: v for k, v in child_environment().items() if k[:7] != "PYTEST_"}
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        env.pop("PYTHONOPTIMIZE", None)  # It would take the asserts out.
        argv += [str(folder), str(stage), str(report)]
        finished = process.run(argv, Path(temporary), env, timeout=90)
        if report.exists():
            return Verdict(**json.loads(report.read_bytes()))
    how = "never ended" if finished.status is None else "were ended from inside"
    return Verdict(problem=f"The checks {how}. {finished.output[-300:]}")


def is_older(folder: Path) -> bool:
    """Whether a lab was started with 0.1.0, whose briefs did not name the release."""
    brief = folder / "LAB.md"
    return brief.is_file() and RELEASE.encode() not in brief.read_bytes()


def unreadable(folder: Path, stage: int) -> str:
    found = sources(folder)
    since = ["prompt.py", "view.py"] if is_older(folder) else []
    for added in stages.ADDS[:stage]:
        if missing := [name for name in added if name not in [*found, *since]]:
            return f"{missing[0]} is missing. `pinocchio lab reset` brings it back."
    for name, data in found.items():
        if b"\0" in data:
            return f"{name} seems to be saved as UTF-16. Save it as UTF-8."
        try:
            ast.parse(data)
        except SyntaxError as error:
            line = (error.text or "").strip()
            return (
                f"Python cannot read {name}, line {error.lineno}: {error.msg}\n{line}"
            )
    return ""


def place(frames: traceback.StackSummary, folder: Path) -> str:
    """The innermost line of the learner's own code."""
    for frame in reversed(frames):
        if Path(frame.filename).parent == folder:
            name = Path(frame.filename).name
            return f"\n{name}, line {frame.lineno}, in {frame.name}: {frame.line}"
    return ""


def explain(error: BaseException, folder: Path) -> str:
    frames = traceback.extract_tb(error.__traceback__)
    where = place(frames, folder)
    if isinstance(error, NotImplementedError):
        return f"{error} is still to be written.{where}"
    if type(error).__name__ == "Failed":  # pytest.fail
        return str(error)
    if isinstance(error, AssertionError) and not where:
        return str(error) or f"This did not hold: {frames[-1].line}"
    if not where:
        return f"The check could not go on ({error!r}), at: {frames[-1].line}"
    return f"Your agent raised {type(error).__name__}: {error}{where}"


def run_checks(folder: Path, stage: int, report: Path) -> None:
    import pytest

    verdict = Verdict()

    def record(item: Any, problem: str) -> None:
        verdict.check, verdict.problem = item.originalname, problem
        verdict.stage = item.module.STAGE
        if bench := item.funcargs.get("bench"):
            verdict.sent = bench.handed
            verdict.errors = [error.text for error in bench.shown("error")][-2:]
            verdict.printed = bench.printed[-600:]
        report.write_text(json.dumps(asdict(verdict), default=repr), encoding="utf-8")

    def give_up(item: Any) -> None:
        stack = sys._current_frames()[threading.main_thread().ident or 0]
        where = place(traceback.extract_stack(stack), folder)
        record(item, f"Still running after {PATIENCE} s. Is it an endless loop?{where}")
        os._exit(1)

    class Plugin:
        def pytest_collection_finish(self, session: pytest.Session) -> None:
            verdict.total = sum(
                hasattr(item, "callspec")
                and isinstance(item.callspec.params["folder"], Path)
                for item in session.items
            )

        @pytest.hookimpl(wrapper=True)
        def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
            timer = threading.Timer(PATIENCE, give_up, [item])
            timer.start()
            try:
                yield
                verdict.passed += 1
            except BaseException as error:
                record(item, explain(error, folder))
                raise
            finally:
                timer.cancel()

    files = sorted(stages.bundled("tests").glob("test_[1-5]_*.py"))[:stage]
    config = report.with_name("pytest.ini")  # Ours, so that none of the user's applies.
    config.touch()
    options = ["-x", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
    options += ["-c", str(config), f"--confcutdir={files[0].parent}"]
    options += [f"--basetemp={report.with_name('tmp')}", f"--folder={folder}"]
    options += ["--older"] if is_older(folder) else []
    if pytest.main([*options, *map(str, files)], [Plugin()]) == 0 and verdict.passed:
        verdict.total = verdict.passed
        report.write_text(json.dumps(asdict(verdict)), encoding="utf-8")


if __name__ == "__main__":
    if sys.platform == "linux":  # An endless loop may well append to a list.
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    run_checks(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
