"""The actions of `pinocchio lab` on one folder, and what each says."""

import textwrap
import time

from rich.text import Text

from shared.course import demo, diff
from shared.course.changes import sources
from shared.course.lab.explanation import explained, not_run, settled, success
from shared.course.lab.folder import Folder
from shared.course.lab.staged import without_advice
from shared.course.lab.supervisor import Supervisor
from shared.course.lab.verdict import Verdict
from shared.course.player import play
from shared.errors import Failure, UsageError
from shared.text import visible
from shared.ui.base import Event
from shared.ui.terminal import Screen


class Desk:
    def __init__(self, folder: Folder) -> None:
        self.folder, self.lab, self.screen = folder, folder.lab, Screen()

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

    def keep_attempt(self) -> None:
        self.say(f"Your attempt is kept in {self.folder.keep_copy()}.")

    def start(self) -> None:
        if self.folder.path.exists():
            self.say(
                f"{self.folder} exists already, and was left as it is.\n", "yellow"
            )
            self.folder.keep_handout()  # The lecturer may have corrected a check.
        else:
            self.folder.begin(self.lab.starter())
            if self.lab.symptom:
                self.show()
        self.say(f"{self.lab.name}: {self.lab.title}", "bold")
        self.say(f"\n{self.lab.brief}\nYour files are in {self.folder}. Then:")
        uses = {"check": "is it right?", "run": "talk to it", "show": "watch it"}
        uses |= {"hint": "if you are stuck", "pack": "make a zip to hand in"}
        for action, use in uses.items():
            self.say(f"  {self.folder.command(action):<45} {use}")
        self.say("If your course uses git instead, commit and push that folder.")

    def pack(self) -> None:
        self.say(f"Hand in this file:\n{self.folder.pack()}")
        if self.folder.state() != "solved":
            self.say(
                f"It is not solved yet. See: {self.folder.command('check')}", "dim"
            )

    def show(self) -> None:
        runs = self.lab.scene() or demo.script_of(self.lab.stage)
        try:
            events = play(self.folder.started(), runs, self.lab.files)
            demo.show(map(as_staged, events), self.screen)
        except UsageError:
            raise
        except Failure as error:
            self.say(without_advice(f"{error}\n"), "bold red")

    def check(self) -> int:
        path, before = self.folder.started(), self.folder.fingerprint()
        self.say(f"Checking {self.folder}", "dim")
        verdict = settled(Supervisor(self.lab).run(path, self.lab.orders()), self.lab)
        ours = self.folder.state() == "applied"
        if not verdict.trouble:
            self.folder.set_mark(".solved", b"" if verdict.problem or ours else before)
        if verdict.problem:
            self.report(verdict)
            return 1
        self.say(*success(verdict, "applied" if ours else "solved")[0])
        if skipped := not_run(verdict):
            self.say("\n- ".join(["These were not run:", *skipped]), "yellow")
        if ours:
            self.say(f"To solve it yourself: {self.folder.command('reset')}")
        elif self.lab.has_solution:
            self.say(f"To compare with ours: {self.folder.command('solution')}")
        return 0

    def report(self, verdict: Verdict) -> None:
        for row in explained(verdict, self.lab, self.screen.console.width):
            if len(row) == 1:
                self.say(*row[0])
            else:
                self.screen.console.print(Text.assemble(*row), soft_wrap=True)
        self.say(f"\nStuck? {self.folder.command('hint')}", "dim")

    def watch(self) -> int:
        while True:
            seen = self.folder.fingerprint()
            self.screen.console.clear()
            if self.check() == 0:
                return 0
            self.say("Waiting for you to save. Ctrl-C stops.", "dim")
            while self.folder.fingerprint() == seen:
                time.sleep(0.3)

    def hint(self) -> None:
        self.folder.started()
        tally, hints = self.folder.mark(".hints") + b".", self.lab.hints
        self.folder.set_mark(".hints", tally)
        for number, hint in enumerate(hints[: len(tally)], 1):
            self.say(f"Hint {number} of {len(hints)}", "bold")
            self.say(hint.strip() + "\n")
        if not self.lab.has_solution and len(tally) >= len(hints):
            self.say("That is all." if hints else "This lab has no hints.", "dim")
        elif len(tally) >= len(hints):
            self.say(f"That is all. Ours: {self.folder.command('solution')}", "dim")

    def solution(self) -> None:
        diff.show(self.folder.differences(), self.screen.console)

    def apply(self) -> None:
        solution = self.lab.solution()
        if self.folder.path.exists():
            self.keep_attempt()
        self.folder.begin(solution)
        self.folder.set_mark(".applied", self.folder.code_print())
        self.say(f"{self.folder} now holds our solution. It does not count as solved.")

    def reset(self) -> int:
        self.folder.started()
        try:
            answer = input(f"Start {self.folder} again from the beginning? [y/N] ")
        except EOFError:
            answer = ""
        if answer.strip().lower() not in ("y", "yes"):
            self.say("Nothing was changed.")
            return 1
        starter = self.folder.as_set.starter()
        self.keep_attempt()
        for name in [*sources(self.folder.path), ".hints", ".solved", ".applied"]:
            (self.folder.path / name).unlink(missing_ok=True)
        self.folder.begin(starter)
        self.say(f"{self.folder} is as it was at the start.")
        return 0


def as_staged(event: Event) -> Event:
    if event["type"] in ("error", "notice"):
        return event | {"text": without_advice(event["text"])}
    return event
