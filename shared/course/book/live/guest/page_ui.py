"""The UI of an agent in the page. It reads recorded input, and collects frames."""

import io
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from shared.course.book.live.guest import alarm
from shared.course.book.live.guest.frames import Frame, frame_for
from shared.options import Options
from shared.ui.base import UI, Event
from shared.ui.drawing import CHOICES, PROMPT
from shared.ui.tool_calls import Calls

PACE = 0.015  # seconds between the pieces of a reply


@dataclass
class Tape:
    """All that the user has done since the agent started."""

    inputs: list[list[Any]]  # ["line", text], ["end", None], or a setting and its value
    stops: list[int]  # Stop was pressed after this many events
    seen: int  # how many events the page has shown
    width: int
    session: str  # the name of its file
    fresh: bool  # The sample's files are still to be added.


class Waiting(BaseException):
    """The tape has run out. No handler in a stage catches this, so none adds a note."""


class PageUI(UI):
    def __init__(self, options: Options, tape: Tape) -> None:
        super().__init__(options)
        self.tape, self.calls = tape, Calls()
        self.count, self.pace = 0, PACE
        self.frames: list[Frame] = []
        self.settings: dict[str, Callable[[Any], None]] = {}
        self.surroundings: Callable[[], Frame] = dict
        self.waits_for = ""  # "message" or "answer", once the tape has run out

    def show(self, event: Event) -> None:
        if self.waits_for:
            raise Waiting  # A learner's bare `except` caught the first.
        event = self.calls.explained(event)
        self.count += 1
        if self.count > self.tape.seen:
            frame = frame_for(event, self.tape.width, self.pace)
            around = self.surroundings() if "rows" in frame else {}
            self.frames.append(frame | around)
        if self.count in self.tape.stops:
            self.cancel()

    def pause(self, seconds: float) -> None:
        self.check()

    def read_line(self) -> str:
        return self.next_input(PROMPT, "message")

    def read_answer(self) -> str:
        return self.next_input(CHOICES, "answer")

    def next_input(self, prompt: str, wanted: str) -> str:
        while True:
            if wanted == "answer":
                self.check()
            if not self.tape.inputs:
                self.waits_for = wanted
                raise Waiting
            alarm.wind()
            kind, value = self.tape.inputs.pop(0)
            if kind == "line":
                self.emit("typed", prompt=prompt, text=value)
                return str(value)
            if kind == "end":
                raise EOFError
            self.settings[kind](value)


class Printed(io.StringIO):
    """Stands in for stdout, to show what a learner's code prints."""

    def __init__(self, ui: UI) -> None:
        super().__init__()
        self.ui = ui

    def write(self, text: str) -> int:
        self.ui.deliver({"type": "printed", "text": text})
        return len(text)
