"""Standard input, whether it is a keyboard or a pipe."""

import sys

from shared.errors import UsageError

MAX_INPUT = 10_000_000  # bytes in one piped message


def read_piped(everything: bool) -> str:
    read = sys.stdin.buffer.read if everything else sys.stdin.buffer.readline
    data = read(MAX_INPUT + 1)
    if len(data) > MAX_INPUT:
        raise UsageError("The input is over 10 MB. Put it in a file for the agent.")
    if b"\0" in data:
        raise UsageError("The input is binary, or UTF-16. Pipe in UTF-8 text.")
    return data.decode("utf-8-sig", "replace")


def forget_typing() -> None:
    """What was typed before a question appeared is no answer to it."""
    if sys.stdin is None or not sys.stdin.isatty():
        return
    if sys.platform == "win32":
        import msvcrt

        while msvcrt.kbhit():
            msvcrt.getwch()
    else:
        import termios

        termios.tcflush(sys.stdin, termios.TCIFLUSH)
