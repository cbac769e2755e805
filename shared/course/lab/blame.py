"""Finds the line of a learner's code that an exception came from.

An agent catches exceptions so that it can go on, and that hides its own bugs. So the
code is traced, and we see each exception before its handler does.
"""

import ast
import linecache
import re
import sys
import traceback
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from traceback import FrameSummary, StackSummary
from types import FrameType
from typing import Any

from shared.cli import stages
from shared.errors import Failure

ORDINARY = (ValueError, OSError, Failure, re.error)  # what a bad call may well raise
OURS = (str(stages.ROOT / "shared"), str(stages.bundled("tests")))


@dataclass
class Witness:
    folder: Path
    given: Collection[str]  # the lines that came with the starter, stripped
    checks: Collection[str] = ()  # the names of their files
    bug: str = ""  # the first that was passed to the model as a tool's result
    doubt: str = ""  # the last that was caught, and may or may not be a bug
    blind_lines: dict[str, set[int]] = field(default_factory=dict)

    @contextmanager
    def watching(self) -> Iterator[None]:
        package, before = stages.package_of(self.folder), sys.gettrace()

        def on_call(frame: FrameType, event: str, _: Any) -> Any:
            if frame.f_globals.get("__package__") != package:
                return None
            frame.f_trace_lines = False
            return self.on_event

        self.bug = self.doubt = ""
        sys.settrace(on_call)
        try:
            yield
        finally:
            sys.settrace(before)

    def on_event(self, frame: FrameType, event: str, raised: Any) -> Any:
        if event == "exception" and isinstance(error := raised[1], Exception):
            in_run = frame.f_code.co_name == "run"
            in_run &= frame.f_globals["__name__"].endswith(".agent")
            if in_run or self.catches_everything(frame):
                self.note(error, traceback.extract_tb(raised[2]), in_run)
        return self.on_event

    def note(self, error: Exception, frames: StackSummary, in_run: bool) -> None:
        if isinstance(error, StopIteration) or self.is_meant(error, frames):
            return
        if in_run and not isinstance(error, ORDINARY):
            self.bug = self.bug or self.describe(error, frames)
        else:
            self.doubt = self.describe(error, frames)

    def is_meant(self, error: Exception, frames: StackSummary) -> bool:
        """Raised on purpose, or the kind of error that given code expects."""
        if isinstance(error, NotImplementedError):
            return False
        if self.is_theirs(frames[-1]) and re.search(
            r"\braise\b", frames[-1].line or ""
        ):
            return True
        return self.was_given(self.last_known(frames)) and isinstance(error, ORDINARY)

    def last_known(self, frames: StackSummary) -> FrameSummary:
        """The innermost frame that is not in Python's library, or in a package."""
        return [f for f in frames if self.is_theirs(f) or f.filename.startswith(OURS)][
            -1
        ]

    def was_given(self, frame: FrameSummary) -> bool:
        return frame.line in self.given if self.is_theirs(frame) else True

    def catches_everything(self, frame: FrameType) -> bool:
        name = frame.f_code.co_filename
        if name not in self.blind_lines:
            source = "".join(linecache.getlines(name))
            self.blind_lines[name] = lines_under_catch_all(source)
        return frame.f_lineno in self.blind_lines[name]

    def is_theirs(self, frame: FrameSummary) -> bool:
        return self.folder in Path(frame.filename).parents

    def describe(self, error: BaseException, frames: StackSummary) -> str:
        written = [frame for frame in frames if not self.was_given(frame)]
        where = self.place(written) or self.place(frames)
        if isinstance(error, NotImplementedError):
            return f"{error} is still to be written.{where}"
        if isinstance(error, RecursionError) and where:
            theirs = list(filter(self.is_theirs, frames))
            again = max(theirs, key=theirs.count)
            return f"{again.name} calls itself without end.{self.place([again])}"
        words = f"Your code raised {type(error).__name__}: {error}{where}"
        if notes := getattr(error, "__notes__", []):
            return "\n\n".join([words, *notes])
        last = self.last_known(frames)
        if self.was_given(last):
            words += f"\n\nIt was raised in {last.name}, which came with the lab. "
            if isinstance(error, NameError):
                return words + "Put back the import or the name that it needs."
            words += "Look at the values that your own code gave to it."
        return words

    def place(self, frames: Sequence[FrameSummary]) -> str:
        """The innermost line of the learner's own files."""
        for frame in filter(self.is_theirs, reversed(frames)):
            name = Path(frame.filename).relative_to(self.folder)
            return f"\n{name}, line {frame.lineno}, in {frame.name}: {frame.line}"
        return ""

    def stuck(self, seconds: float, stack: StackSummary) -> str:
        question = f"Still running after {seconds:.2g} s. Is it an endless loop?"
        return question + self.place(stack)

    def explain(self, error: BaseException) -> str:
        """Why a check ended with this error."""
        frames = traceback.extract_tb(error.__traceback__)
        if type(error).__name__ == "Failed":  # pytest.fail
            return str(error) or "The check failed."
        if type(error).__name__ == "Skipped":
            return "pytest.skip() fails a check. To leave one out, mark it with skipif."
        in_check = frames[-1].filename.startswith((*OURS, *self.checks))
        if isinstance(error, AssertionError) and in_check:
            return str(error) or f"This is not so: {frames[-1].line}"
        if any(map(self.is_theirs, frames)):
            return self.describe(error, frames)
        return (
            f"The check could not use your code: {type(error).__name__}: {error}\n"
            "Each function that came with the lab must keep its name and its "
            "parameters, and return the type that its signature gives."
        )


def unparsed(name: str, error: SyntaxError) -> str:
    line = (error.text or "").strip()
    return f"Python cannot read {name}, line {error.lineno}: {error.msg}\n{line}"


def lines_under_catch_all(source: str) -> set[int]:
    """A handler that names what it catches is no accident, so it does not count."""
    lines: set[int] = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Try):
            kinds = {h.type and ast.unparse(h.type) for h in node.handlers}
            if kinds & {None, "Exception", "BaseException"}:
                lines.update(range(node.lineno, node.handlers[0].lineno))
    return lines
