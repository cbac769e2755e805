"""Prints a reply as it streams. Each character is printed once, and never redrawn.

The text is not rendered as Markdown, which would lose the `<String>` of
`List<String>`. Prose wraps between words; fenced code is highlighted by the line.
"""

import re

from rich.cells import cell_len
from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from shared.text import clean, visible

FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*([^`\s]*)[^`]*")
MAX_CONTEXT = 150  # lines of a block that are lexed again, for multi-line strings


class Flow:
    def __init__(self, console: Console, style: str = "") -> None:
        self.console, self.style = console, style
        self.held = ""  # an unfinished word, or an unfinished line of code
        self.column = 0
        self.fence = self.language = ""
        self.block: list[str] = []

    def add(self, text: str) -> None:
        *lines, self.held = (self.held + text).split("\n")
        for line in lines:
            self.end_line(line.removesuffix("\r"))
        may_be_fence = not self.column and self.held.lstrip()[:1] in ("", "`", "~")
        if self.fence or may_be_fence:
            return
        ready = self.held[: max(self.held.rfind(" "), 0)].rstrip(" ")
        if len(self.held) > self.console.width:  # no spaces, as in Chinese
            ready = self.held[:-1]
        self.held = self.held[len(ready) :]
        self.prose(ready)

    def close(self) -> None:
        if self.held or self.column:
            self.end_line(self.held)

    def end_line(self, line: str) -> None:
        fence = None if self.column else FENCE.fullmatch(line)
        if fence and not self.fence:
            self.fence, self.language, self.block = fence[1], fence[2], []
            self.put(Text(visible(line), "dim"))
        elif fence and fence[1].startswith(self.fence) and not fence[2]:
            self.fence = ""
            self.put(Text(visible(line), "dim"))
        elif self.fence:
            self.put(self.highlight(visible(clean(line))))
        else:
            self.prose(line)
        self.console.print()
        self.column = 0

    def prose(self, text: str) -> None:
        out = ""
        for word in re.findall(r" *[^ ]+| +", visible(clean(text))):
            full = self.column + cell_len(word) > self.console.width
            if full and self.column and word[0] == " " and self.console.is_terminal:
                word, self.column = word.lstrip(" "), 0
                out += "\n"
            out += word
            self.column += cell_len(word)
        self.put(Text(out, self.style))

    def highlight(self, line: str) -> Text:
        self.block.append(line)
        if self.style or not self.console.is_terminal or len(line) > 1000:
            return Text(line, self.style)
        code = "\n".join(self.block) if len(self.block) <= MAX_CONTEXT else line
        syntax = Syntax("", self.language or "text", theme="ansi_dark", tab_size=0)
        last = syntax.highlight(code)[len(code) - len(line) : len(code)]
        return last if last.plain == line else Text(line)

    def put(self, text: Text) -> None:
        if self.console.is_terminal:
            self.console.print(text, end="", soft_wrap=True)
        else:  # rich would turn tabs into spaces
            self.console.out(text.plain, end="", highlight=False)
