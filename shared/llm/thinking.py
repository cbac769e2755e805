"""Sorts streamed content into thought and answer, for a server that does not."""

from dataclasses import dataclass
from typing import Literal

OPEN, CLOSE = "<think>", "</think>"


@dataclass
class Thinking:
    """Only a block at the very start is thought. Further on, the tag is just text."""

    state: Literal["start", "inside", "after", "answer"] = "start"
    held: str = ""  # It may be the first half of a tag.

    def feed(self, piece: str) -> tuple[str, str]:
        """The thought and the answer that this piece adds."""
        thought, text, self.held = "", self.held + piece, ""
        if self.state == "start":
            if text.lstrip().startswith(OPEN):
                self.state, text = "inside", text.lstrip().removeprefix(OPEN)
            elif OPEN.startswith(text.lstrip()):
                self.held, text = text, ""
            else:
                self.state = "answer"
        if self.state == "inside":
            thought, closed, text = text.partition(CLOSE)
            before, bracket, end = thought.rpartition("<")
            if closed:
                self.state = "after"
            elif bracket and CLOSE.startswith(bracket + end):
                thought, self.held = before, bracket + end
        if self.state == "after" and (text := text.lstrip("\r\n ")):
            self.state = "answer"
        return thought, text

    def rest(self) -> tuple[str, str]:
        """What was held back when the stream ended."""
        return (self.held, "") if self.state == "inside" else ("", self.held)
