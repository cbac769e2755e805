"""The moving foot of the screen: what is going on now. It leaves nothing behind."""

import time
from contextlib import ExitStack

from rich.console import Console
from rich.live import Live
from rich.text import Text

from shared.ui.keyboard import allow_for_ctrl_z, terminal_flags
from shared.ui.layout import fitted
from shared.ui.tool_calls import LAST_LINES


class Activity:
    """Changing it costs nothing: a thread draws it, eight times a second."""

    def __init__(self, console: Console, label: str) -> None:
        self.console, self.label = console, label
        self.lines: list[str] = []
        self.began = time.monotonic()
        self.undo = ExitStack()
        self.echoes = True

    def start(self) -> None:
        allow_for_ctrl_z()
        live = Live(self, console=self.console, transient=True, refresh_per_second=8)
        self.undo.callback(live.stop)
        live.start(refresh=True)

    def stop(self) -> None:
        self.undo.close()

    def hide_typing(self) -> None:
        """The echo of an Enter would move the lines that we redraw."""
        if self.echoes:
            self.echoes = False
            self.undo.enter_context(terminal_flags(off=["ECHO"]))

    def show_output(self, text: str) -> None:
        self.hide_typing()
        self.lines = text.split("\n") if text else []

    def __rich__(self) -> Text:
        width, height = self.console.size
        spent = time.monotonic() - self.began
        room = max(min(LAST_LINES, height - 2), 1)
        rows = [f"  {fitted(line, width - 2)}" for line in self.lines[-room:]]
        seconds = f", {spent:.0f} s" if spent >= 2 else ""
        spinner = "-\\|/"[int(spent * 8) % 4]
        rows.append(f"{spinner} {self.label}{seconds} (Ctrl-C stops it)")
        return Text("\n".join(rows), "dim", no_wrap=True, overflow="crop")
