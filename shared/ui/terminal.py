"""The interface for a person: colours, a spinner, line editing."""

import os
import sys
from typing import TYPE_CHECKING

from rich.console import Console
from rich.control import Control
from rich.segment import ControlType
from rich.status import Status
from rich.text import Text

from shared.options import Options
from shared.ui.base import UI, Event
from shared.ui.drawing import CHOICES, PROMPT, rows_for
from shared.ui.keyboard import forget_typing
from shared.ui.streaming import Flow

if TYPE_CHECKING:
    from prompt_toolkit import PromptSession


class Screen:
    """Draws events. The demo uses it too, for the events of another process."""

    def __init__(self, console: Console | None = None) -> None:
        self.console = console or Console(highlight=False, markup=False, emoji=False)
        self.flow: Flow | None = None
        self.spinner: Status | None = None

    def show(self, event: Event) -> None:
        kind = event["type"]
        if kind == "output":
            return
        if kind in ("text", "reasoning"):
            style = "dim italic" if kind == "reasoning" else ""
            if self.flow is None or self.flow.style != style:
                self.settle()
                self.flow = Flow(self.console, style)
            self.flow.add(event["text"])
            return
        self.settle()
        for row in rows_for(event, self.console.width):
            self.console.print(Text.assemble(*row), soft_wrap=True)
        if kind == "request":
            self.spin("summarising" if event["quiet"] else "waiting for the model")
        elif kind == "call":
            self.spin("running")

    def spin(self, text: str) -> None:
        if self.console.is_terminal:
            label = Text(f"{text} (Ctrl-C stops it)", "dim")
            self.spinner = self.console.status(label, spinner="line")
            self.spinner.start()

    def settle(self) -> None:
        flow, spinner, self.flow, self.spinner = self.flow, self.spinner, None, None
        if spinner:
            spinner.stop()
        if flow:
            flow.close()


class TerminalUI(UI):
    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.screen = Screen()
        self.editor: PromptSession[str] | None = None
        self.keyboard = sys.stdin is not None and sys.stdin.isatty()

    def show(self, event: Event) -> None:
        self.screen.show(event)

    def settle(self) -> None:
        self.screen.settle()

    def read_message(self) -> str | None:
        self.emit("ready")
        dumb = os.environ.get("TERM") == "dumb"
        if dumb or not (self.keyboard and sys.stdout.isatty()):
            return self.read_plainly(PROMPT)
        from prompt_toolkit import PromptSession

        self.editor = self.editor or PromptSession([("ansigreen bold", PROMPT)])
        while True:
            try:
                return self.editor.prompt()
            except EOFError:
                return None
            except KeyboardInterrupt:
                self.notice("To leave, type /exit or press Ctrl-D.")

    def read_answer(self) -> str | None:
        forget_typing()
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
