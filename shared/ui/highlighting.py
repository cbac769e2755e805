"""Colours a block of code a line at a time, at the same cost for every line."""

from functools import lru_cache

from pygments.lexer import Lexer
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Error, String
from pygments.util import ClassNotFound
from rich.segment import Segment
from rich.syntax import Syntax

THEME = Syntax.get_theme("ansi_dark")
MAX_LINE = 1_000  # Some lexers take far more than linear time.


class Highlighter:
    def __init__(self, language: str) -> None:
        self.lexer = lexer_for(language)
        # The line that opened a string or comment which is still open. It is all
        # that the lexer is told about the lines before this one.
        self.opening = ""

    def line(self, line: str) -> list[Segment]:
        if not self.lexer or len(line) > MAX_LINE:
            return [Segment(line)]
        code, pieces, at, still_open = f"{self.opening}{line}\n", [], 0, False
        for kind, text in self.lexer.get_tokens(code):
            shown = text[max(len(self.opening) - at, 0) :].removesuffix("\n")
            style = None if kind is Error else THEME.get_style_for_token(kind)
            pieces.append(Segment(shown, style))
            at += len(text)
            still_open = not {String, Comment.Multiline}.isdisjoint(kind.split())
        self.opening = (self.opening or code) if still_open else ""
        whole = "".join(piece.text for piece in pieces) == line
        return pieces if whole else [Segment(line)]


@lru_cache(32)
def lexer_for(language: str) -> Lexer | None:
    try:
        return get_lexer_by_name(language, stripnl=False) if language else None
    except ClassNotFound:
        return None
