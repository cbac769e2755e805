"""The interface for a person: colours, a spinner, line editing."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.control import Control
from rich.segment import ControlType, Segment, Segments

from shared.options import Options
from shared.text import count, visible
from shared.ui.activity import Activity
from shared.ui.base import UI, Event
from shared.ui.drawing import CHOICES, PROMPT, rows_for
from shared.ui.keyboard import is_keyboard, take_typing, terminal_flags
from shared.ui.streaming import Flow, Thought
from shared.ui.tool_calls import Calls

if TYPE_CHECKING:
    from shared.ui.editor import Editor


class RaisingConsole(Console):
    def on_broken_pipe(self) -> None:
        """rich would exit here and now, before a finished result has been saved."""
        self.quiet = True
        raise BrokenPipeError


class Screen:
    """Draws events. The demo uses it too, for the events of another process."""

    def __init__(self, console: Console | None = None) -> None:
        # On Windows, rich takes a pipe for an old console, and leaves a column unused.
        old = None if sys.stdout.isatty() else False
        self.console = console or RaisingConsole(
            highlight=False, markup=False, emoji=False, legacy_windows=old
        )
        self.flow: Flow | None = None
        self.activity: Activity | None = None
        self.calls = Calls()
        self.arguments = 0  # characters of this reply's calls, so far

    def show(self, event: Event) -> None:
        match event["type"]:
            case "text" | "reasoning":
                self.stream(event["type"] == "reasoning", event["text"])
            case "arguments":
                self.arguments += len(event["text"])
                self.spin(f"writing a call: {count(self.arguments, 'character')}")
            case "output":
                self.spin("running")
                if self.activity:
                    self.activity.show_output(event["text"])
            case _:
                self.draw(event)

    def stream(self, is_thought: bool, text: str) -> None:
        if self.flow is None or isinstance(self.flow, Thought) != is_thought:
            self.settle()
            self.flow = Thought(self.console) if is_thought else Flow(self.console)
        self.flow.add(text)
        if isinstance(self.flow, Thought) and self.flow.hidden:
            more = count(self.flow.hidden, "more character")
            self.spin(f"thinking: {more}", settle=False)

    def draw(self, event: Event) -> None:
        self.settle()
        pieces = []
        for row in rows_for(self.calls.explained(event), self.console.width):
            pieces += [Segment(t, self.console.get_style(s or "none")) for t, s in row]
            pieces.append(Segment.line())
        self.console.print(Segments(pieces), crop=False)
        if event["type"] == "request":
            self.arguments = 0
            self.spin("summarising" if event["quiet"] else "waiting for the model")
        elif event["type"] == "call":
            self.spin("running")

    def spin(self, label: str, settle: bool = True) -> None:
        if not self.console.is_terminal or self.console.is_dumb_terminal:
            return
        if settle and self.flow:
            self.settle()
        if self.activity:
            self.activity.label = label
        else:
            self.activity = Activity(self.console, label)
            self.activity.start()
            if label != "running":  # A learner's tool may stop at a breakpoint().
                self.activity.hide_typing()

    def settle(self) -> None:
        flow, activity, self.flow, self.activity = self.flow, self.activity, None, None
        if activity:
            activity.stop()
        if flow:
            flow.close()


class TerminalUI(UI):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.screen = Screen()
        self.editor: Editor | None = None
        self.keyboard = is_keyboard()

    def show(self, event: Event) -> None:
        self.screen.show(event)

    def settle(self) -> None:
        self.screen.settle()

    @contextmanager
    def turn(self) -> Iterator[None]:
        # Without NOFLSH, Ctrl-C makes the terminal drop what has been typed.
        with terminal_flags(on=["NOFLSH"]), super().turn():
            yield
        if self.typed_ahead or self.outcome.error:  # It may no longer be wanted.
            self.typed_ahead += take_typing()

    def read_message(self) -> str | None:
        self.emit("ready")
        if self.unread:
            return None
        dumb = os.environ.get("TERM") == "dumb"
        if dumb or not (self.keyboard and sys.stdout.isatty()):
            return self.read_unedited()
        from shared.ui.editor import Editor  # prompt_toolkit is slow to import

        self.editor = self.editor or Editor()
        while True:
            waiting, self.typed_ahead = self.typed_ahead, ""
            try:
                return self.editor.read(waiting)
            except EOFError:
                return None
            except KeyboardInterrupt:
                self.notice("To leave, type /exit or press Ctrl-D.")

    def read_unedited(self) -> str | None:
        if "\n" in self.typed_ahead:
            self.emit("typed", prompt=PROMPT, text=self.typed_ahead.partition("\n")[0])
        line = self.next_line(lambda start: self.read_plainly(PROMPT + visible(start)))
        while self.keyboard and line and line.endswith("\\"):
            more = self.next_line(lambda start: self.read_plainly(visible(start)))
            line = f"{line[:-1]}\n{more or ''}"
        return line

    def read_answer(self) -> str | None:
        self.typed_ahead += take_typing()  # A long diff takes a while to draw.
        answer = self.read_plainly(CHOICES)
        self.screen.spin("running")
        return answer

    def read_plainly(self, prompt: str) -> str | None:
        if not self.keyboard:
            line = self.read_line()
            if line is not None:  # Echo piped lines, so that the output reads whole.
                self.emit("typed", prompt=prompt, text=line)
            return line
        try:
            return input(prompt)
        except EOFError:
            print()
            return None
        except KeyboardInterrupt:
            print()
            raise


def wait_for_enter(console: Console) -> bool:
    """False if the presenter wants to stop. With no more input, go straight on."""
    keyboard = sys.stdin.isatty()
    try:
        answer = input("(Enter goes on, q stops) " if keyboard else "")
    except EOFError:
        return True
    if keyboard and console.is_terminal:  # Take the prompt off the screen.
        erase = (ControlType.ERASE_IN_LINE, 2)
        console.control(Control.move(0, -1), Control(erase))
    return answer.strip().lower() != "q"
