"""Standard input, whether it is a keyboard or a pipe."""

import os
import re
import select
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from shared.errors import UsageError

MAX_INPUT = 10_000_000  # bytes in one piped message
PAUSE = 1.0  # seconds with no key, after which a person has stopped typing
PATIENCE = 1.0  # seconds that we wait for piped input before we say so
ESCAPE_KEYS = re.compile(r"\x1b(?:\[[\d;]*|O)[A-Z~]")  # the arrows, and the like
SHOW_CURSOR = b"\x1b[?25h"


def read_piped(everything: bool) -> str:
    read = sys.stdin.buffer.read if everything else sys.stdin.buffer.readline
    data = read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError("The input is over 10 MB. Put it in a file for the agent.")
    if b"\0" in data:
        raise UsageError("The input is binary, or UTF-16. Pipe in UTF-8 text.")
    return data.decode("utf-8-sig", "replace")


def read_to_the_end(notice: Callable[[str], None]) -> str:
    """All that is piped in. A pipe that nobody writes to looks just like a slow
    program, whose output we must not drop. So we go on waiting, and say why."""
    if sys.stdin is None or is_keyboard():
        return ""
    why = (
        "Waiting for the input on stdin to end, to add it to the prompt. If there is "
        f"none, close stdin or add `< {os.devnull}` to the command."
    )
    timer = threading.Timer(PATIENCE, notice, [why])
    with suppress(RuntimeError):  # A browser has no threads.
        timer.start()
    try:
        return read_piped(True)
    finally:
        timer.cancel()


def is_keyboard() -> bool:
    return sys.stdin is not None and sys.stdin.isatty()


def take_typing(patient: bool = False) -> str:
    """What has been typed and not yet read, with or without an Enter.

    If `patient`, someone in the middle of a line may finish it. Otherwise the end of
    "try" could be the answer to a question that came up after "tr".
    """
    if not is_keyboard():
        return ""
    with terminal_flags(off=["ICANON"]):
        keys, heard = waiting_keys(), time.monotonic()
        while patient and keys[-1:] not in b"\r\n" and time.monotonic() < heard + PAUSE:
            time.sleep(0.02)
            if more := waiting_keys():
                keys, heard = keys + more, time.monotonic()
    typed: list[str] = []
    for key in ESCAPE_KEYS.sub("", keys.decode(errors="replace")).replace("\r", "\n"):
        if key in "\b\x7f":
            del typed[-1:]
        elif key >= " " or key in "\n\t":
            typed.append(key)
    return "".join(typed)


def waiting_keys() -> bytes:
    keys = b""
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            keys += msvcrt.getwch().encode(errors="replace")
    else:
        while select.select([sys.stdin], [], [], 0)[0]:
            if not (more := os.read(sys.stdin.fileno(), 4096)):
                break
            keys += more
    return keys


@contextmanager
def terminal_flags(on: Sequence[str] = (), off: Sequence[str] = ()) -> Iterator[None]:
    """Change the keyboard's local modes, by their names in termios, for a while."""
    if sys.platform == "win32" or not is_keyboard():
        yield
        return
    import termios

    def change(add: int, remove: int) -> int:
        with suppress(termios.error):  # The terminal has hung up.
            modes = termios.tcgetattr(sys.stdin)
            before: int = modes[3]
            modes[3] = before & ~remove | add
            termios.tcsetattr(sys.stdin, termios.TCSANOW, modes)
            return before
        return 0

    add, remove = (sum(getattr(termios, name) for name in names) for names in (on, off))
    before = change(add, remove)
    try:
        yield
    finally:
        change(before & remove, add & ~before)


def suspend(*_: object) -> None:
    """Ctrl-Z. Until we are resumed, the shell has its usual keyboard and cursor."""
    if sys.platform != "win32":
        with terminal_flags(on=["ECHO", "ICANON"], off=["NOFLSH"]):
            os.write(sys.stdout.fileno(), SHOW_CURSOR * sys.stdout.isatty())
            signal.signal(signal.SIGTSTP, signal.SIG_DFL)
            signal.raise_signal(signal.SIGTSTP)
            signal.signal(signal.SIGTSTP, suspend)


def allow_for_ctrl_z() -> None:
    if sys.platform != "win32" and not signal.getsignal(signal.SIGTSTP):
        with suppress(ValueError):  # Only the main thread may set a handler.
            signal.signal(signal.SIGTSTP, suspend)
