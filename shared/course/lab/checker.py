"""Runs a lab's checks on a folder, and puts the first failure in plain words.

This starts no process and no thread, so it cannot stop code that never returns.
isolation.py adds that.
"""

import ast
import contextlib
import importlib
import sys
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from shared.cli import stages
from shared.course.changes import sources
from shared.course.lab.blame import Witness, unparsed
from shared.course.lab.catalogue import Lab
from shared.course.lab.folder import is_older
from shared.course.lab.own import OwnLab
from shared.course.lab.verdict import Verdict
from shared.errors import UsageError


class Trial:
    """One run of the checks. It is also the plugin that pytest reports to."""

    def __init__(self, folder: Path, lab: Lab) -> None:
        self.folder, self.lab, self.verdict = folder.resolve(), lab, Verdict()
        self.files = [str(path) for path in lab.checks()]
        self.witness = Witness(self.folder, given_lines(self.folder, lab), self.files)
        self.current: Any = None  # the check that is running

    def run(self, scratch: Path, *plugins: object) -> Verdict:
        """`scratch` is an empty folder, for the checks' own files."""
        if problem := unreadable(self.folder, self.lab):
            return Verdict(problem=problem)
        stages.forget(self.folder)
        config = scratch / "pytest.ini"  # Ours, so that none of the user's applies.
        config.touch()
        options = ["-x", "-q", "--tb=no", "--assert=plain", "-p", "no:cacheprovider"]
        options += ["-p", "no:unraisableexception"]  # It collects garbage, slowly.
        options += ["-c", str(config), f"--confcutdir={stages.bundled('tests')}"]
        options += [f"--basetemp={scratch / 'tmp'}", f"--folder={self.folder}"]
        options += ["--older"] if is_older(self.folder) else []
        if isinstance(self.lab, OwnLab):  # A conftest.py serves only its own folder.
            options, plugins = [*options, "--noconftest"], (*plugins, our_fixtures())
        status = pytest.main([*options, *self.files], [self, *plugins])
        if not self.verdict.problem and self.lab.fails in self.verdict.not_run:
            self.verdict.problem = (
                "This lab cannot be checked here: its main check "
                f"{self.verdict.not_run[self.lab.fails]}. Try `pinocchio doctor`."
            )
        if not self.verdict.problem and (status != 0 or not self.verdict.passed):
            self.verdict.problem = (
                "The checks could not be run. Try `pinocchio doctor`."
            )
        self.verdict.problem = self.verdict.problem or unwritten(self.folder)
        return self.verdict

    def fail(self, problem: str) -> Verdict:
        verdict, item = self.verdict, self.current
        verdict.check, verdict.problem = item.originalname, problem
        verdict.stage = item.module.STAGE
        if self.witness.doubt not in problem:
            verdict.caught = self.witness.doubt
        if bench := item.funcargs.get("bench"):
            verdict.given, verdict.sent = bench.given, bench.handed
            verdict.errors = [error.text for error in bench.shown("error")][-2:]
            verdict.printed = bench.printed[-600:]
        return verdict

    @pytest.hookimpl(tryfirst=True)
    def pytest_generate_tests(self, metafunc: pytest.Metafunc) -> None:
        vars(metafunc.module).setdefault("STAGE", self.lab.number)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed and not self.verdict.problem:
            cause = "\n".join(report.longreprtext.splitlines()[-6:])
            self.verdict.problem = f"The lab's checks cannot be loaded.\n{cause}"

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        for item in filter(applies, session.items):
            if skips := [mark for mark in item.iter_markers("skipif") if mark.args[0]]:
                name = item.name.partition("[")[0]
                self.verdict.not_run[name] = skips[0].kwargs["reason"]
            else:
                self.verdict.total += 1

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        self.current = item
        try:
            with self.witness.watching():
                yield
            if self.witness.bug:  # An error was expected, but not this one.
                pytest.fail(self.witness.bug)
            self.verdict.passed += 1
        except BaseException as error:
            self.fail(self.witness.bug or self.witness.explain(error))
            raise
        finally:
            self.current = None


def applies(item: pytest.Item) -> bool:
    """False for a check that is not for this folder's stage, or not for its release."""
    given = item.callspec.params if hasattr(item, "callspec") else {}
    return isinstance(given.get("folder", Path()), Path)


def our_fixtures() -> object:
    sys.path.insert(0, str(stages.bundled("tests")))
    return importlib.import_module("conftest")


def given_lines(folder: Path, lab: Lab) -> set[str]:
    with contextlib.suppress(UsageError):  # The stage has been edited.
        if not is_older(folder):
            return set(map(str.strip, "".join(lab.starter().values()).splitlines()))
    return set()


def unreadable(folder: Path, lab: Lab) -> str:
    found = sources(folder)
    since = ["prompt.py", "view.py"] if is_older(folder) else []
    for added in stages.ADDS[: lab.number]:
        if missing := [name for name in added if name not in [*found, *since]]:
            return f"{missing[0]} is missing. `pinocchio lab reset` brings it back."
    for added in stages.ADDS[lab.number :]:
        if added[0] in found:
            return f"{added[0]} makes this look like a later stage. Rename that file."
    for name, data in found.items():
        if b"\0" in data:
            return f"{name} seems to be saved as UTF-16. Save it as UTF-8."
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
