"""Failures that we expect. Each is shown as one line, with no traceback."""

import errno
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any


class Failure(Exception):
    """Ends the turn or, outside a turn, the program."""

    status = 1


class UsageError(Failure):
    """The command line or the environment is wrong. The text says what to do."""

    status = 2


class NotInstalled(UsageError):
    """An optional dependency is missing."""

    ADVICE = "In the clone, run: pip install -e "

    def __init__(self, extra: str) -> None:
        super().__init__(f'The {extra} extra needs its SDK. {self.ADVICE}".[{extra}]"')


class StepCap(Failure):
    """A turn has sent as many requests as it may."""


class ModelError(Failure):
    """The model gave no usable reply."""

    http_status = 0  # 200 for an error inside a stream, and 0 if the server sent none
    wait: float | None = None  # seconds before another try, where that is known


class TooLong(ModelError):
    """The request does not fit the model's context window."""


class Cancelled(KeyboardInterrupt):
    """Ctrl-C, or `ui.cancel()`. `except Exception` does not catch it."""

    output = ""  # what the command that it stopped had printed


class Interrupted(Cancelled):
    """Ctrl-C in the middle of a reply. `reply` is the part that had been shown."""

    def __init__(self, reply: Any) -> None:
        self.reply = reply


class FileError(ValueError):
    """A problem with a file that a tool was given."""

    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(f"{path.name} {problem}")
        self.path, self.problem = path, problem

    def advice(self, workspace: Path, may_list: Callable[[str], bool]) -> str:
        """More words for the model, which name only files that it may list."""
        return ""


class ErrorResult(str):
    """The text of a failed call. Unlike a file that begins "error:", it has a cause."""

    cause: Exception


def error_result(
    error: Exception, workspace: Path, may_list: Callable[[str], bool] = lambda _: True
) -> str:
    """An exception in plain words for the model, with paths from the workspace."""
    if isinstance(error, FileError):
        text = f"{error.path} {error.problem}{error.advice(workspace, may_list)}"
    elif isinstance(error, OSError) and error.strerror:
        reason = "does not exist" if error.errno == errno.ENOENT else error.strerror
        text = f"{error.filename}: {reason}" if error.filename else reason
    elif isinstance(error, NotImplementedError):  # a lab's starter
        text = f"{error} is still to be written"
    elif isinstance(error, ValueError | OSError | RuntimeError | Failure):
        text = str(error)
    else:  # probably a bug, whose text alone may say little
        text = f"{type(error).__name__}: {error}"
    if isinstance(error, FileError | OSError | RuntimeError) and workspace.name:
        text = text.replace(f"{workspace}{os.sep}", "").replace(str(workspace), ".")
    result = ErrorResult(f"error: {text}")
    result.cause = error
    return result
