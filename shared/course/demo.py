"""`pinocchio demo`: each stage's conversation, played through the real agent."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from rich.rule import Rule

from shared import stages
from shared.course.drive import play
from shared.errors import Failure
from shared.flags import Parser
from shared.mock.chat import Run
from shared.ui.base import Event
from shared.ui.rows import PROMPT
from shared.ui.terminal import Screen, wait_for_enter


def main(argv: Sequence[str]) -> int:
    about = "Play the lessons' conversations on a temporary copy of the sample project."
    parser = Parser("pinocchio demo", about)
    parser.add_argument("stage", nargs="?", help="v1 to v5 (default: all five)")
    parser.add_argument("--step", action="store_true", help="wait for Enter each turn")
    args = parser.parse_args(argv)
    screen = Screen()
    for folder in [stages.find(args.stage)] if args.stage else stages.STAGES:
        screen.console.print(Rule(folder.name, characters="=", style="dim"))
        try:
            show(play(folder, script_of(folder)), screen, args.step)
        except Failure as error:
            raise Failure(f"The demo of {folder.name} failed. {error}") from error
    screen.console.print(
        "That was the real code, talking to a scripted model.", style="dim"
    )
    return 0


def script_of(folder: Path) -> list[Run]:
    return list(stages.load(folder, "script").DEMO)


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
