"""`pinocchio lab`: start an exercise, check it, and get help with it."""

import hashlib
import itertools
import os
import shutil
import textwrap
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from rich.text import Text

from shared import __version__
from shared.cli.flags import Parser
from shared.course import demo, diff
from shared.course.changes import sources
from shared.course.lab.catalogue import Lab, all_labs, work_folder, write_files
from shared.course.lab.checker import RELEASE, Verdict, is_older, judge
from shared.course.player import play
from shared.errors import Failure, UsageError
from shared.launch import run_stage
from shared.text import count, visible
from shared.ui.drawing import message_row
from shared.ui.terminal import Screen

ACTIONS = {
    "start": "write the lab's files to work/NAME/, and show its brief",
    "show": "play a fix lab's bug, or a build lab's demo, on your code",
    "run": "talk to your own agent; a stage's options may follow",
    "check": "run the stage's checks and all earlier ones; --watch keeps at it",
    "hint": "show one more hint",
    "solution": "show our version; --apply takes it, and keeps a copy of yours",
    "reset": "start again; it asks first, and keeps a copy of yours",
}


def main(argv: Sequence[str]) -> int:
    if len(argv) >= 2 and argv[0] == "run" and not argv[1].startswith("-"):
        return run_stage(Desk(find(argv[1])).started(), argv[2:])
    parser = Parser("pinocchio lab", "With no action, list the labs and your progress.")
    actions = parser.add_subparsers(dest="action", metavar="ACTION")
    for name, about in ACTIONS.items():
        action = actions.add_parser(name, help=about, description=about)
        here = "default: the lab whose folder you are in"
        action.add_argument("name", metavar="NAME", nargs="?", help=here)
        if name in ("check", "solution"):
            action.add_argument(
                "--watch" if name == "check" else "--apply", action="store_true"
            )
    args = parser.parse_args(argv)
    if args.action is None:
        return list_labs()
    if args.name is None and Path.cwd().name not in all_labs():
        raise UsageError("Name a lab. `pinocchio lab` lists them.")
    desk = Desk(find(args.name or Path.cwd().name))
    if args.action == "run":
        return run_stage(desk.started(), [])
    chosen = "watch" if vars(args).get("watch") else args.action
    chosen = "apply" if vars(args).get("apply") else chosen
    if chosen in ("check", "hint", "solution", "start"):
        desk.mention_release()
    do: Callable[[], int | None] = getattr(desk, chosen)
    return do() or 0


def find(name: str) -> Lab:
    labs = all_labs()
    if (key := Path(name).name.lower()) not in labs:
        raise UsageError(f"There is no lab '{name}'. `pinocchio lab` lists them.")
    return labs[key]


def list_labs() -> int:
    console, desks = Screen().console, [Desk(lab) for lab in all_labs().values()]
    for desk in desks:
        state = desk.state()
        style = {"solved": "green", "started": "yellow"}.get(state, "dim")
        name = f"v{desk.lab.number}  {desk.lab.name:<25}"
        console.print(
            Text.assemble((name, "bold"), (f"{state:<9}", style), desk.lab.title)
        )
    unsolved = [desk for desk in desks if desk.state() != "solved"]
    console.print(f"\n{len(desks) - len(unsolved)} of {len(desks)} solved.")
    if unsolved:
        action = "check" if unsolved[0].folder.exists() else "start"
        console.print(f"Next: pinocchio lab {action} {unsolved[0].lab.name}")
    return 0


class Desk:
    """One lab, and the learner's folder for it."""

    def __init__(self, lab: Lab) -> None:
        self.lab, self.screen = lab, Screen()
        self.folder = work_folder() / lab.name
        self.shown = os.path.relpath(self.folder)

    def say(self, text: str, style: str = "") -> None:
        for line in visible(text).split("\n"):
            indent = " " * (len(line) - len(line.lstrip("- ")))
            line = textwrap.fill(
                line,
                min(self.screen.console.width, 88),
                subsequent_indent=indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
            self.screen.console.print(line, style=style, soft_wrap=True)

    def started(self) -> Path:
        if not self.folder.is_dir():
            raise UsageError(f"Start it first: pinocchio lab start {self.lab.name}")
        return self.folder.resolve()

    def mention_release(self) -> None:
        if is_older(self.folder):
            self.say(
                "This folder was started with an earlier release, and is held only to "
                "what that one asked. The lessons, hints and solution are for today's "
                f"code. To move to it, run `pinocchio lab reset {self.lab.name}`, "
                "which keeps a copy of your work.\n",
                "yellow",
            )

    def fingerprint(self) -> bytes:
        return hashlib.sha256(repr(sources(self.folder)).encode()).digest()

    def state(self) -> str:
        mark = self.folder / ".solved"
        if mark.exists() and mark.read_bytes() == self.fingerprint():
            return "solved"
        return "started" if self.folder.exists() else "-"

    def write(self, files: dict[str, str]) -> None:
        brief = f"# {self.lab.name}: {self.lab.title}\n\n{self.lab.brief}"
        brief += f"\n{RELEASE} {__version__}.\n"
        write_files(self.folder, {**files, "LAB.md": brief})
        # Python could take a file that was replaced within the second for the old one.
        shutil.rmtree(self.folder / "__pycache__", ignore_errors=True)

    def keep_attempt(self) -> None:
        for number in itertools.count(1):
            copy = self.folder.with_name(f"{self.lab.name}.attempt-{number}")
            if not copy.exists():
                shutil.copytree(self.folder, copy, symlinks=True)
                return self.say(f"Your attempt is kept in {os.path.relpath(copy)}.")

    def start(self) -> None:
        if self.folder.exists():
            self.say(f"{self.shown} exists already, and was left as it is.\n", "yellow")
        else:
            self.write(self.lab.starter())
            if self.lab.runs:
                self.show()
        self.say(f"{self.lab.name}: {self.lab.title}", "bold")
        self.say(f"\n{self.lab.brief}\nYour files are in {self.shown}. Then:")
        uses = {"check": "is it right?", "run": "talk to it", "show": "watch it"}
        for action, use in {**uses, "hint": "if you are stuck"}.items():
            self.say(f"  {f'pinocchio lab {action} {self.lab.name}':<45} {use}")

    def show(self) -> None:
        runs = self.lab.scene() or demo.script_of(self.lab.stage)
        try:
            demo.show(play(self.started(), runs, self.lab.files), self.screen)
        except UsageError:
            raise
        except Failure as error:
            self.say(f"{error}\n", "bold red")

    def check(self) -> int:
        before = self.fingerprint()
        verdict = judge(self.started(), self.lab.number)
        if verdict.problem:
            (self.folder / ".solved").unlink(missing_ok=True)
            self.report(verdict)
            return 1
        (self.folder / ".solved").write_bytes(before)
        self.say(f"Solved: all {verdict.passed} checks pass.", "bold green")
        self.say(f"To compare with ours: pinocchio lab solution {self.lab.name}")
        return 0

    def report(self, verdict: Verdict) -> None:
        if verdict.check:
            self.say(
                f"Check {verdict.passed + 1} of {verdict.total} failed.", "bold red"
            )
            sentence = verdict.check.removeprefix("test_").replace("_", " ")
            self.say(f"Expected: {sentence.replace('ctrl c', 'Ctrl-C')}.\n", "bold")
        self.say(verdict.problem)
        if 0 < verdict.stage < self.lab.number:
            self.say(
                f"\nThis check is from stage {verdict.stage}, and the starter passed "
                "it. Whatever it advises, the cause is in the lines that you changed.",
                "yellow",
            )
        for error in verdict.errors:
            self.say(f"\nA turn ended with this error: {error}")
        if verdict.sent:
            total, last = len(verdict.sent), verdict.sent[-8:]
            ending = ", ending" if total > len(last) else ""
            self.say(f"\nThe model was last sent {count(total, 'message')}{ending}:")
            for message in last:
                row = message_row("  ", message, self.screen.console.width)
                self.screen.console.print(Text.assemble(*row), soft_wrap=True)
        if verdict.printed:
            self.say(f"\nYour code printed:\n{verdict.printed}")
        self.say(f"\nStuck? pinocchio lab hint {self.lab.name}", "dim")

    def watch(self) -> int:
        while True:
            seen = self.fingerprint()
            self.screen.console.clear()
            if self.check() == 0:
                return 0
            self.say("Waiting for you to save. Ctrl-C stops.", "dim")
            while self.fingerprint() == seen:
                time.sleep(0.3)

    def hint(self) -> None:
        mark, hints = self.started() / ".hints", self.lab.hints
        with mark.open("ab") as tally:
            tally.write(b".")
        for number, hint in enumerate(hints[: mark.stat().st_size], 1):
            self.say(f"Hint {number} of {len(hints)}", "bold")
            self.say(hint.strip() + "\n")
        if mark.stat().st_size >= len(hints):
            self.say(
                f"That is all. Ours: pinocchio lab solution {self.lab.name}", "dim"
            )

    def solution(self) -> None:
        diff.show(self.started(), self.lab.stage)

    def apply(self) -> None:
        if self.folder.exists():
            self.keep_attempt()
        self.write(self.lab.solution())
        self.say(f"{self.shown} now holds our solution.")

    def reset(self) -> int:
        self.started()
        try:
            answer = input(f"Start {self.lab.name} again from the beginning? [y/N] ")
        except EOFError:
            answer = ""
        if answer.strip().lower() not in ("y", "yes"):
            self.say("Nothing was changed.")
            return 1
        starter = self.lab.starter()
        self.keep_attempt()
        for name in [*sources(self.folder), ".hints", ".solved"]:
            (self.folder / name).unlink(missing_ok=True)
        self.write(starter)
        self.say(f"{self.shown} is as it was at the start.")
        return 0
