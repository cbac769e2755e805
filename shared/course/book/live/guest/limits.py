"""What a process can do and a page cannot. An agent that tries it gets no verdict."""

import builtins
import os
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, NoReturn
from unittest.mock import patch

FILE = "mine.py"
LACKING = {
    "make a request with anything but httpx": [
        "socket.getaddrinfo",
        "socket.socket.__init__",
    ],
    "start a thread": ["threading.Thread.start"],
    "run asyncio": [
        "asyncio.run",
        "asyncio.get_event_loop",
        "asyncio.new_event_loop",
        "httpx.AsyncClient.__init__",
    ],
    "wait on a timer or on several inputs": [
        "select.select",
        "select.poll",
        "signal.alarm",
        "signal.setitimer",
    ],
}
STANDARD = (0, 1, 2, "/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/tty")


class Beyond(BaseException):
    """Its text completes "This page cannot"."""


def kill(why: BaseException) -> NoReturn:
    """End the agent at once. Its `except` and `finally` blocks cannot run a line."""

    def again(*_: object) -> NoReturn:
        raise why

    monitoring = vars(sys)["monitoring"]  # It is new in Python 3.12.
    tool, line = monitoring.COVERAGE_ID, monitoring.events.LINE
    if not monitoring.get_tool(tool):
        monitoring.use_tool_id(tool, "kill")
    monitoring.register_callback(tool, line, again)
    for frame, _ in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_filename.endswith(f"/{FILE}"):
            monitoring.set_local_events(tool, frame.f_code, line)
    raise why


def refuse(what: str, /, *_: object, **__: object) -> NoReturn:
    kill(Beyond(what))


def expect_a_file(file: object) -> None:
    if file in STANDARD:
        refuse("read and print by any other way than sys.stdin and sys.stdout")


@contextmanager
def enforced(spawn: Callable[[str], NoReturn]) -> Iterator[None]:
    real_import = builtins.__import__

    def importing(name: str, globals: Any = None, *rest: Any, **named: Any) -> Any:
        try:
            return real_import(name, globals, *rest, **named)
        except ModuleNotFoundError:
            if (globals or {}).get("__name__") == "__main__":
                refuse(f"find a module called {name}")
            raise

    def by_number(real: Callable[..., Any], number: int, *rest: Any) -> Any:
        expect_a_file(number)
        return real(number, *rest)

    stand_ins: dict[str, Any] = {
        "os.read": partial(by_number, os.read),
        "os.write": partial(by_number, os.write),
        "os.system": spawn,
        "subprocess.Popen.__init__": lambda _, args, *a, **k: spawn(str(args)),
    }
    for what, names in LACKING.items():
        stand_ins |= dict.fromkeys(names, partial(refuse, what))
    with ExitStack() as stack:
        for name, stand_in in stand_ins.items():
            stack.enter_context(patch(name, stand_in, create=True))
        stack.enter_context(patch("builtins.__import__", importing))
        yield
