"""Runs a lab's checks on a folder, and tells how each went, in plain words.

This starts no process and no thread, so that it can run in the book. Whoever runs it
must watch for code that never returns.
"""

import ast
import contextlib
import importlib
import sys
import time
import traceback
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, NoReturn
from unittest.mock import patch

import pytest

from shared.cli import stages
from shared.course.changes import sources
from shared.course.grading.scorecard import FAILED, PASSED
from shared.course.lab.blame import Witness, unparsed
from shared.course.lab.staged import without_advice
from shared.course.lab.verdict import BORROWED, RUNNING, SKIPPED, Orders
from shared.launch import lacking_in_shared

PYTEST = (
    "-qs --tb=no --assert=plain --noconftest -p no:cacheprovider -p no:faulthandler"
)
ASKS = "Nobody types during a check. Get lines from ui.lines(), and not from input()."


class Trial:
    """One run of the checks. It is also the plugin that pytest reports to."""

    def __init__(self, folder: Path, orders: Orders, tell: Callable[..., None]) -> None:
        self.folder, self.orders, self.tell = folder.resolve(), orders, tell
        self.witness = Witness(self.folder, set(orders.given), orders.files)
        self.current: Any = None  # the check that is running
        self.began, self.has_failed = clocks(), False

    def run(self, scratch: Path) -> None:
        """`scratch` is a folder for the checks' own files."""
        if problem := unreadable(self.folder, self.orders.number):
            return self.tell(trouble=problem)
        if problem := syntax_error(self.folder):
            return self.tell(trouble=problem, is_mistake=True)
        stages.forget(self.folder)
        config = scratch / "pytest.ini"  # Ours, so that none of the user's applies.
        config.touch()
        options = [*PYTEST.split(), "-p", "no:unraisableexception"]  # It is slow.
        options += ["-c", str(config), f"--basetemp={scratch / 'tmp'}"]
        sys.path.insert(0, str(stages.bundled("tests")))
        plugins = [self, importlib.import_module("conftest")]
        with stages_out_of_reach(), patch("builtins.input", self.refuse_input):
            pytest.main(
                [*options, f"--folder={self.folder}", *self.orders.files], plugins
            )
        if problem := unwritten(self.folder):
            self.tell(unwritten=problem)

    def refuse_input(self, *_: object) -> NoReturn:
        pytest.fail(ASKS + self.witness.place(traceback.extract_stack()))

    def spent(self) -> list[float]:
        return [now - then for now, then in zip(clocks(), self.began, strict=True)]

    def fail(self, problem: str) -> None:
        """Only the first cause counts, and nothing that follows can undo it."""
        if self.has_failed or not (item := self.current):
            return
        self.has_failed = True
        problem, doubt = without_advice(problem), without_advice(self.witness.doubt)
        news: dict[str, Any] = {"status": FAILED, "message": problem[:2000]}
        if doubt not in problem:
            news["caught"] = doubt[:2000]
        if self.orders.first_only and (bench := item.funcargs.get("bench")):
            errors = [without_advice(error.text) for error in bench.shown("error")][-2:]
            news |= {"given": bench.given, "sent": bench.handed, "errors": errors}
            news["printed"] = without_advice(bench.printed)[-600:]
        self.tell(key_of(item), **news)
        item.session.shouldstop = self.orders.first_only

    @pytest.hookimpl(tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        vars(metafunc.module).setdefault("STAGE", self.orders.number)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            cause = "\n".join(report.longreprtext.splitlines()[-6:])
            self.tell(trouble=f"The lab's checks cannot be loaded.\n{cause}")

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        listed, items[:] = list(filter(applies, items)), []
        for item in listed:
            about = described(item, self.orders.number)
            if skips := [m for m in item.iter_markers("skipif") if m.args[0]]:
                about |= {"status": SKIPPED, "message": skips[0].kwargs["reason"]}
            elif key_of(item) not in self.orders.done:
                items.append(item)
            self.tell(key_of(item), **about)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, Any, Any]:
        self.tell(key_of(item), status=RUNNING)
        self.began, self.has_failed, self.current = clocks(), False, item
        result = yield
        self.current = None
        if not self.has_failed:
            self.tell(key_of(item), status=PASSED, spent=self.spent())
        return result

    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> None:
        if call.excinfo and call.when == "setup":
            self.fail(f"The check could not be set up: {call.excinfo.value!r:.200}")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        """No error gets through to pytest, which would be slow to describe it."""
        try:
            with self.witness.watching():
                yield
            if self.witness.bug:  # An error was expected, but not this one.
                self.fail(self.witness.bug)
        except BaseException as error:
            if why := lacking_in_shared(error):
                self.tell(trouble=why)
                item.session.shouldstop = True
            top = str(isinstance(error, ImportError) and error.name).partition(".")[0]
            borrowed = BORROWED if top in stages.NAMES else ""
            self.fail(borrowed or self.witness.bug or self.witness.explain(error))


def clocks() -> list[float]:
    return [time.process_time(), time.monotonic()]


def key_of(item: Any) -> str:
    return f"{item.path.stem}::{item.nodeid.partition('::')[2]}"


def applies(item: pytest.Item) -> bool:
    """False for a check that is not for this folder's stage."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    return isinstance(given.get("folder", Path()), Path)


def described(item: Any, number: int) -> dict[str, object]:
    words = item.originalname.removeprefix("test_").replace("_", " ")
    parts = item.name.partition("[")[2].removesuffix("]").split("-")
    case = "-".join(part for part in parts if part != f"v{number}")
    return {
        "check": item.originalname,
        "name": words.replace("ctrl c", "Ctrl-C") + (f" ({case})" if case else ""),
        "stage": item.module.STAGE,
        "private": item.path.name.startswith("private"),
    }


@contextlib.contextmanager
def stages_out_of_reach() -> Iterator[None]:
    """Python refuses to import a module that sys.modules has as None."""
    ours = {n: m for n, m in sys.modules.items() if n.split(".")[0] in stages.NAMES}
    sys.modules.update(dict.fromkeys([*ours, *stages.NAMES], None))  # type: ignore[arg-type]
    try:
        yield
    finally:
        for name in stages.NAMES:
            del sys.modules[name]
        sys.modules.update(ours)


def unreadable(folder: Path, number: int) -> str:
    found = sources(folder)
    for added in stages.ADDS[:number]:
        if missing := [name for name in added if name not in found]:
            return f"{missing[0]} is missing. `pinocchio lab reset` brings it back."
    for added in stages.ADDS[number:]:
        if added[0] in found:
            return f"{added[0]} makes this look like a later stage. Rename that file."
    for name, data in found.items():
        if b"\0" in data:
            return f"{name} seems to be saved as UTF-16. Save it as UTF-8."
    return ""


def syntax_error(folder: Path) -> str:
    for name, data in sources(folder).items():
        try:
            ast.parse(data)
        except SyntaxError as error:
            return unparsed(name, error)
    return ""


def unwritten(folder: Path) -> str:
    """A function can be left as it came if the others do its work."""
    for name, data in sources(folder).items():
        for node in ast.walk(ast.parse(data)):
            match node:
                case ast.FunctionDef(body=[*_, ast.Raise() as last]) if (
                    "NotImplementedError" in ast.unparse(last)
                    and not any(isinstance(n, ast.Return) for n in ast.walk(node))
                ):
                    where = f"{name}, line {last.lineno}"
                    return f"{node.name} is still to be written.\n{where}"
    return ""
