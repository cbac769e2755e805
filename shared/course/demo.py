"""`pinocchio demo`: each stage's conversation, played through the real agent."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from rich.rule import Rule

from shared.cli import extras, stages
from shared.cli.flags import Parser
from shared.commands.process import why_no_shell
from shared.course.player import play
from shared.errors import Failure, UsageError
from shared.mock.chat import Run
from shared.ui.base import Event
from shared.ui.drawing import PROMPT
from shared.ui.terminal import Screen, wait_for_enter

V5 = stages.STAGES[-1]
EXTRAS = sorted([*extras.names(V5), *stages.commands()])


def main(argv: Sequence[str]) -> int:
    about = "Play the lessons' conversations on a temporary copy of the sample project."
    parser = Parser("pinocchio demo", about)
    which = f"v1 to v5 (default: all five), or {', '.join(EXTRAS)}"
    parser.add_argument("stage", nargs="?", help=which)
    parser.add_argument("--step", action="store_true", help="wait for Enter each turn")
    args = parser.parse_args(argv)
    screen = Screen()
    for name, events in demos(args.stage):
        screen.console.print(Rule(name, characters="=", style="dim"))
        try:
            show(events, screen, args.step)
        except Failure as error:
            raise Failure(f"The demo of {name} failed. {error}") from error
    screen.console.print(
        "That was the real code, talking to a scripted model.", style="dim"
    )
    return 0


def demos(name: str | None) -> list[tuple[str, Iterable[Event]]]:
    if name and (name := name.lower()) in EXTRAS:
        stages.load(V5, f"extras.{name}.{name}")  # This says if a package is missing.
        if why := why_unavailable(name):
            raise UsageError(f"The demo of {name} cannot run here: {why}.")
        script = stages.load(V5, f"extras.{name}.script")
        if name in stages.commands():  # It has no prompt to type at.
            return [(name, script.play())]
        return [(name, play(V5, script.DEMO, getattr(script, "FILES", None)))]
    folders = [stages.find(name)] if name else stages.STAGES
    return [(folder.name, play(folder, script_of(folder))) for folder in folders]


def why_unavailable(name: str) -> str:
    """An extra's script may say that this machine lacks what its demo needs."""
    if name not in extras.names(V5):
        return ""
    script = stages.load(V5, f"extras.{name}.script")
    return script.WHY_UNAVAILABLE() if hasattr(script, "WHY_UNAVAILABLE") else ""


def script_of(folder: Path) -> list[Run]:
    return [what_can_run(run) for run in stages.load(folder, "script").DEMO]


def what_can_run(run: Run) -> Run:
    turns = [turn for turn in run.turns if not turn.needs_shell]
    if turns == run.turns or not why_no_shell():
        return run
    note = "(A turn is left out, because no shell works here. See pinocchio doctor.)"
    return replace(run, caption=f"{run.caption} {note}", turns=turns)


def show(events: Iterable[Event], screen: Screen, step: bool = False) -> None:
    try:
        for event in events:
            begins_turn = event["type"] == "typed" and event["prompt"] == PROMPT
            if step and begins_turn and not wait_for_enter(screen.console):
                sys.exit(0)
            if event["type"] != "start":
                screen.show(event)
    finally:
        screen.settle()
