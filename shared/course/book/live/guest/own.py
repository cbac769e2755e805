"""Plays the capstone's steps against the reader's own agent, with no thread.

The agent runs until it must wait for a line or a reply. Then the step runs until it
must wait for the agent.
"""

import tempfile
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, NoReturn

from shared.course.book.live.guest import alarm, script
from shared.course.capstone import report
from shared.course.capstone.chance import Chance, new_seed
from shared.course.capstone.expecting import Stalled, Unmet
from shared.course.capstone.judge import Failed, chosen
from shared.course.capstone.language import Language
from shared.course.capstone.program import Program
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.step import Step
from shared.course.capstone.trial import Trial
from shared.course.lab.blame import Witness
from shared.course.lab.verdict import PATIENCE
from shared.mock.server import DEFAULT_URL
from shared.ui.drawing import Row

NEED_A_PROCESS = ("shell", "isolation", "kill")


class Over(BaseException):
    """Unwinds the agent when its step has ended."""


class Stuck(Unmet):
    """The agent's own code ran for too long, as in an endless loop."""


class Player:
    def __init__(self, step: Step, top: Path, seed: int) -> None:
        self.trial = Trial(top, Program, Chance.of(seed, step.name))
        self.trial.model.url, self.playing = DEFAULT_URL, step.play(self.trial)
        self.why: Unmet | None = None
        self.is_over, self.wanted = False, ""

    def play(self, text: str) -> Unmet | None:
        witness = Witness(Path.home() / "my_agent", ())
        with (
            suppress(Over),
            alarm.if_stuck(lambda at: self.end(Stuck(witness.stuck(PATIENCE, at)))),
        ):
            while True:
                self.advance()
                self.run(text, self.trial.program)
        return self.why

    def run(self, text: str, program: Program) -> None:
        def line() -> bytes:
            if (typed := self.take(program.lines, "a line")) is None:
                program.lines.put(None)  # The input stays at its end.
            return b"" if typed is None else f"{typed}\n".encode()

        def respond(request: Any) -> Any:
            return self.take(self.trial.model.receive(request), "a reply")

        def show(data: bytes) -> None:
            if not self.is_over:  # A process is killed, and flushes nothing after that.
                program.output.add(data)

        pipes = line, show, program.errors.add
        program.status = script.run(text, program.settings, respond, *pipes)

    def advance(self) -> None:
        if self.is_over:  # A bare `except` has caught the first.
            raise Over
        alarm.wind()
        try:
            self.wanted = self.playing.send(None)
        except StopIteration:
            self.end(None)
        except Unmet as why:
            self.end(why)
        except OSError as error:
            self.end(Unmet(str(error)))

    def take(self, queue: SimpleQueue[Any], what: str) -> Any:
        self.advance()
        if queue.empty():
            both = f"It waited for {what} while we waited for {self.wanted}."
            self.end(Stalled(both))
        return queue.get()

    def end(self, why: Unmet | None) -> NoReturn:
        self.why, self.is_over = self.why if self.is_over else why, True
        raise Over


def check(text: str, stage: int) -> list[Row]:
    steps, passed, seed = chosen(stage, core=True), 0, new_seed()
    rows: list[Row] = []
    failures: list[Failed] = []
    for step in steps:
        outcome = ("needs a terminal", "yellow")
        if any(isinstance(failed.why, Stuck) for failed in failures):
            outcome = ("not run", "dim")
        elif step.name not in NEED_A_PROCESS:
            with tempfile.TemporaryDirectory() as top:
                player = Player(step, Path(top), seed)
                if why := player.play(text):
                    failures.append(Failed(step, why, player.trial, Language.PYTHON))
            outcome = ("FAILED", "bold red") if why else ("passed", "green")
            passed += not why
        rows.append([(report.label(step), ""), outcome])
    said = f"Passed {passed} of {len(steps)} steps."
    if left := ", ".join(step.name for step in steps if step.name in NEED_A_PROCESS):
        said += f" Left for a terminal, as a page can start no process: {left}. There, "
        said += f"run: pinocchio capstone --stage {stage} --core -- python mine.py"
    rows.insert(0, [(said, "bold red" if failures else "bold green")])
    if failures:
        command = Repeat(["python", script.FILE], seed).of(failures[0].step)
        again = f"To repeat this step in a terminal:\n  {command}"
        rows.append([(f"\n{report.explanation(failures[0])}\n{again}", "")])
    return rows
