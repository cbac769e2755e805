"""Fitting text to a width. A row is a list of (text, style) pieces."""

import re
import textwrap
from collections.abc import Iterator

from shared.text import visible

Row = list[tuple[str, str]]
Rows = Iterator[Row]
FILLER = re.compile(r"([ .=_#*-])\1{7,}")


def wrapped(text: str, style: str, width: int, indent: str = "") -> Rows:
    for line in textwrap.wrap(
        visible(text),
        width,
        initial_indent=indent,
        subsequent_indent=" " * len(indent),
        break_long_words=False,
        break_on_hyphens=False,
    ):
        yield [(line, style)]


def fitted(line: str, width: int) -> str:
    """One line of a command's output. Its padding goes first, and then its middle."""
    line, width = visible(line).expandtabs().rstrip(), max(width, 20)
    if len(line) <= width:
        return line
    excess, end = len(line) - width, width // 3

    def shorter(run: re.Match[str]) -> str:
        nonlocal excess
        cut = min(excess, len(run[0]) - 4)
        excess -= cut
        return run[0][cut:]

    line = FILLER.sub(shorter, line)
    return f"{line[: width - end - 5]} ... {line[-end:]}" if excess else line
