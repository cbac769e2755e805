"""Prints a reply as it streams. Each character is printed once, and never redrawn.

The text is not rendered as Markdown, which would lose the `<String>` of
`List<String>`. Prose wraps between words; fenced code is highlighted by the line.
"""

import re

from rich.cells import cell_len
from rich.console import Console
from rich.segment import Segment, Segments

from shared.text import clean, count, visible
from shared.ui.highlighting import Highlighter

FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)\s*+([^`\s]*+)[^`]*+")
MAY_BE_FENCE = re.compile(r"\s*(```|~~~|`*$|~*$)")
THOUGHT_ROWS = 4


class Flow:
    def __init__(self, console: Console, style: str = "") -> None:
        self.console, self.style = console, console.get_style(style or "none")
        self.held: list[str] = []  # an unfinished word, or an unfinished line of code
        self.start = ""  # of this line
        self.column = 0
        self.fence = ""
        self.code = Highlighter("")

    def add(self, text: str) -> None:
        *lines, rest = text.split("\n")
        for line in lines:
            self.end_line("".join([*self.held, line]).removesuffix("\r"))
        self.held.append(rest)
        self.start += rest[: 80 - len(self.start)]
        if self.fence or MAY_BE_FENCE.match(self.start):
            return
        held = "".join(self.held)
        ready = held[: max(held.rfind(" "), 0)].rstrip(" ")
        if len(held) - len(ready) > self.console.width:  # no spaces, as in Chinese
            ready = held[:-1]
        self.held = [held[len(ready) :]]
        if ready:
            self.prose(ready)

    def close(self) -> None:
        if any(self.held) or self.column:
            self.end_line("".join(self.held))

    def end_line(self, line: str) -> None:
        fence = None if self.column else FENCE.fullmatch(line)
        shown, dim = visible(clean(line)), self.console.get_style("dim")
        if fence and not self.fence:
            coloured = self.console.is_terminal and not self.style
            self.fence, self.code = fence[1], Highlighter(fence[2] if coloured else "")
            self.put(Segment(shown, dim))
        elif fence and fence[1].startswith(self.fence) and not fence[2]:
            self.fence = ""
            self.put(Segment(shown, dim))
        elif self.fence:
            self.put(*Segment.apply_style(self.code.line(shown), self.style))
        else:
            self.prose(line)
        self.put(Segment.line())
        self.held, self.start, self.column = [], "", 0

    def prose(self, text: str) -> None:
        out, width = [], self.console.width
        for word in re.findall(r" *+[^ ]+| +", visible(clean(text))):
            full = self.column + cell_len(word) > width
            if full and self.column and word[0] == " " and self.console.is_terminal:
                word, self.column = word.lstrip(" "), 0
                out.append("\n")
            out.append(word)
            self.column += cell_len(word)
        self.put(Segment("".join(out), self.style))

    def put(self, *pieces: Segment) -> None:
        self.console.print(Segments(pieces), crop=False)


class Thought(Flow):
    """Reasoning. Its first few rows are shown, and the rest is only counted."""

    def __init__(self, console: Console) -> None:
        super().__init__(console, "dim italic")
        self.room = THOUGHT_ROWS * console.width
        self.used = self.hidden = 0

    def add(self, text: str) -> None:
        width, end = self.console.width, 0
        while end < len(text) and self.used < self.room:
            ends_row = text[end] == "\n"
            self.used += width - self.used % width if ends_row else cell_len(text[end])
            end += 1
        if end:
            super().add(text[:end])
        if end < len(text) and not self.hidden:
            if self.column and not self.fence:
                self.held = [" ..."]  # in place of half a word
            super().close()
        self.hidden += len(text) - end

    def close(self) -> None:
        super().close()
        if self.hidden:
            more = count(self.hidden, "more character")
            self.put(Segment(f"({more} of reasoning)", self.style), Segment.line())
