"""What the user is asked before an evaluation, and told during it, on stderr."""

import sys

from shared.course.eval import report
from shared.errors import Failure, UsageError
from shared.text import count, one_line, visible
from shared.ui.base import Event

WAITING = "  waiting for the model"
SANDBOXED = (
    "The model's commands, and the code that it writes, will run without a question "
    "each time. They run in a sandbox: no network, no home folder, and writes only in "
    "a temporary copy of the task."
)
UNSANDBOXED = (
    "There is NO SANDBOX here: {why}. The model's commands, and the code that it "
    "writes, will run as you, without a question each time. They start in a temporary "
    "folder, but can read, change or send anything that you can."
)


def show_progress(event: Event) -> None:
    match event:
        case {"type": "request"} if sys.stderr.isatty():
            print(WAITING, end="\r", file=sys.stderr, flush=True)
        case {"type": "call", "name": name, "arguments": arguments}:
            tell("  " + one_line(f"{name} {arguments}", 76))
        case {"type": "retry", "text": str(text)}:
            tell("  " + one_line(f"trying again: {text}", 76))


def tell(text: str) -> None:
    width = len(WAITING) if sys.stderr.isatty() else 0  # to cover that line
    print(visible(text).ljust(width), file=sys.stderr, flush=True)


def agree(no_sandbox: str, requests: int, yes: bool) -> None:
    terms = UNSANDBOXED.format(why=no_sandbox) if no_sandbox else SANDBOXED
    tell(report.wrapped(f"{terms} This takes up to {count(requests, 'request')}."))
    if yes:
        return
    if not sys.stdin or not sys.stdin.isatty():
        raise UsageError("Nothing was run. To agree to that, add --yes.")
    print("Go on? [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise Failure("Nothing was run.")
