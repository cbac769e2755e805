"""The README's picture: a real run of v3, drawn by the real screen, as an SVG."""

import io
import re

from rich.console import Console
from rich.terminal_theme import MONOKAI

from shared.cli import stages
from shared.course.player import play
from shared.mock.chat import Run
from shared.ui.terminal import Screen

PICTURE = stages.ROOT / "docs" / "run.svg"


def picture() -> str:
    console = Console(file=io.StringIO(), width=80, record=True, force_terminal=False)
    screen = Screen(console)
    v3 = stages.STAGES[2]
    run = Run("", [stages.load(v3, "script").FIX_THE_TEST])
    for event in play(v3, [run]):
        if event["type"] not in ("run", "start", "ready", "reasoning"):
            screen.show(event)
    svg = console.export_svg(title="pinocchio v3", theme=MONOKAI, unique_id="run")
    # rich would have the reader's browser fetch a font.
    return re.sub(r"\s*@font-face \{[^}]*\}", "", svg)
