"""Text from users, files and models, made safe to send and to show."""

import re

# What a terminal obeys instead of showing, what reorders text, and lone surrogates.
CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
)
# Colours and cursor moves; titles and links; the short escapes; overstruck letters.
ESCAPES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)|\x1b[ -/]*[0-~]|.\x08"
)
LINE_START = re.compile(r"\r|\x1b\[[01]?G")
MAX_STATES = 20  # of one line, that are all kept


def as_displayed(output: bytes) -> str:
    """A program's output as plain text. A carriage return becomes a line break."""
    lines = []
    for line in output.decode(errors="replace").split("\n"):
        states = [ESCAPES.sub("", state) for state in LINE_START.split(line)]
        lines += shortened([state for state in states if state]) or [""]
    return "\n".join(lines)


def shortened(states: list[str]) -> list[str]:
    """A carriage return may redraw a progress bar, or end a line of a file. We cannot
    be sure which, so whatever is left out is counted."""
    most = 3 if all("%" in state for state in states) else MAX_STATES
    if len(states) <= most:
        return states
    gap = f"{len(states) - 2:,} lines that end in a carriage return left out"
    return [states[0], f"[{gap}. For them, pipe to tr '\\r' '\\n'.]", states[-1]]


def clean(text: str) -> str:
    """Join surrogate pairs and replace lone ones, which UTF-8 cannot carry."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def visible(text: str) -> str:
    """Spell out control characters, so that text cannot drive the terminal."""
    return CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def exact(text: str) -> str:
    """Like `visible`, for what is being approved: nothing at all stays invisible."""
    return "".join(
        char if char.isprintable() or char in "\n\t" else ascii(char)[1:-1]
        for char in text
    )


def one_line(text: str, width: int) -> str:
    line = visible(" ".join(text.split()))
    return line if len(line) <= width else line[: width - 3] + "..."


def both_ends(text: str) -> str:
    """A program's complaint on one line. Some put the cause first, and some last."""
    line = visible(" ".join(text.split()))
    return line if len(line) <= 450 else f"{line[:250]} ... {line[-200:]}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")
