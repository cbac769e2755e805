"""How a program ended, and which line of its stderr says why."""

import re
import signal

from shared.course.capstone.expecting import Crashed, Exited, Unmet
from shared.text import one_line

LAST_LINES, LONGEST = 200, 300  # how much of stderr is searched, and of each line
# Each finds the error in one kind of stack trace. It is seldom the trace's last line.
TRACES = [
    # Python: the first line at the margin below the frames.
    r'^ +File ".*\n(?:[ \t].*\n)*(\S.*)',
    # Node and Java: above the frames, and above any more lines of its message.
    r'^((?:Exception in thread ".*" |Caused by: )?[\w.$]*(?:Error|Exception)'
    r"(?: \[\w+\])?(?::.*)?)(?=\n(?:.*\n){0,20}?[ \t]+at )",
    # Node, when what was thrown is no Error.
    r"^(.+)\n\(Use `node --trace-uncaught",
    r"^((?:panic|fatal error): .*)",  # Go
    r"^thread '.* panicked at .*:\n(.*)",  # Rust
    r"^(\S+:\d+:in .*)",  # Ruby
]
SIGN_OFF = re.compile(r"Node\.js v\d|exit status \d|npm (ERR!|error)|\W*$")


def ending(status: int | None, errors: str, when: str) -> Unmet:
    """The failure of a program that has ended. `when` completes the sentence."""
    if not status:
        return Unmet(f"It exited with status 0 {when}.")
    if status < 0:
        name = {s.value: s.name for s in signal.Signals}.get(-status, "a signal")
        return Crashed(f"It crashed with {name} {when}.{quoted(errors)}")
    if error := traced(errors):
        return Crashed(f"It crashed {when}. The error: {error}")
    return Exited(f"It exited with status {status} {when}.{quoted(errors)}")


def quoted(errors: str) -> str:
    """A sentence to add to a failure, if there is anything on stderr."""
    error = last_error(errors)
    return f" Its stderr ends: {error}" if error else ""


def last_error(errors: str) -> str:
    lines = [line for line in end_of(errors) if not SIGN_OFF.match(line)]
    return traced(errors) or one_line("".join(lines[-1:]), LONGEST)


def traced(errors: str) -> str:
    """The error of the last stack trace, or nothing if there is no trace."""
    text = "\n".join(end_of(errors))
    found = [m for trace in TRACES for m in re.finditer(trace, text, re.MULTILINE)]
    return one_line(max(found, key=re.Match.end)[1], LONGEST) if found else ""


def end_of(errors: str) -> list[str]:
    return [line[: 2 * LONGEST] for line in errors.split("\n")[-LAST_LINES:]]
