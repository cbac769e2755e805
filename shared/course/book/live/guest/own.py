"""Plays a step of the capstone against the reader's own agent, with no thread.

The agent runs until it must wait for a line or a reply. Then the step runs until it
must wait for the agent.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from traceback import StackSummary
from typing import Any, NoReturn

import httpx

from shared.cli import stages
from shared.course.book.live.guest import alarm, script
from shared.course.book.live.guest.folders import fill
from shared.course.book.live.guest.labs import difference
from shared.course.book.live.guest.limits import FILE, Beyond, kill
from shared.course.book.live.guest.versions import too_new
from shared.course.capstone import TIMEOUT, report, step_named
from shared.course.capstone.chance import Chance
from shared.course.capstone.expecting import Stalled, Unmet
from shared.course.capstone.judge import Failed
from shared.course.capstone.language import Language
from shared.course.capstone.program import Program
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.step import Step
from shared.course.capstone.trial import Trial
from shared.course.lab.blame import Witness
from shared.ui.drawing import Row

MAX_ENDS = 1000  # times that an agent may read the end of its input


class Over(BaseException):
    """Unwinds the agent when its step has ended."""


class Stuck(Unmet):
    """The agent's own code ran for too long, as in an endless loop."""


def play(text: str, name: str, seed: int, is_first: bool) -> dict[str, Any]:
    """As in a terminal, the steps of one check start in the same folder."""
    if doubt := too_new(text):
        return {"outcome": "needs a terminal", "why": doubt}
    step, folder = step_named(name), Path.home() / "checking"
    with tempfile.TemporaryDirectory() as top:
        player = Player(step, Path(top), seed)
        try:
            why = player.play(text, fill(folder, {}) if is_first else folder)
        except Beyond as what:
            return {"outcome": "needs a terminal", "why": str(what)}
        finally:
            os.chdir(Path.home())
    if not why:
        return {"outcome": "passed"}
    failed = Failed(step, why, player.trial, Language.PYTHON)
    command = Repeat(["python", FILE], seed).of(step)
    said = f"{report.explanation(failed)}\nTo repeat it in a terminal:\n  {command}"
    return {"outcome": "FAILED", "why": said, "isStuck": isinstance(why, Stuck)}


def answer(stage: int) -> str:
    return (stages.STAGES[stage - 1] / "minimal.py").read_text("utf-8")


def compare(text: str, stage: int) -> list[Row]:
    return difference({FILE: (text, answer(stage))})


class Player:
    """It is the agent's `script.World`."""

    def __init__(self, step: Step, top: Path, seed: int) -> None:
        self.step, self.trial = step, Trial(top, Program, Chance.of(seed, step.name))
        self.trial.model.url, self.playing = script.URL, step.play(self.trial)
        self.why: Unmet | None = None
        self.is_over, self.wanted, self.ends = False, "", 0

    def play(self, text: str, folder: Path) -> Unmet | None:
        with suppress(Over), alarm.if_stuck(self.give_up):
            while True:
                self.advance()
                os.chdir(folder)
                program = self.trial.program
                program.status = script.run(text, program.settings, self)
        return self.why

    def read(self) -> bytes:
        """All that has been typed so far, as a pipe would give it."""
        lines = self.trial.program.lines
        typed = [self.take(lines, "a line")]
        while not lines.empty():
            typed.append(lines.get())
        if None in typed:
            lines.put(None)  # The input stays at its end.
            self.ends += 1
        if self.ends > MAX_ENDS:
            self.end(Stalled("It keeps reading its input, which has ended."))
        return "".join(f"{line}\n" for line in typed if line is not None).encode()

    def show(self, data: bytes) -> None:
        if not self.is_over:
            self.trial.program.output.add(data)

    def show_error(self, data: bytes) -> None:
        if not self.is_over:
            self.trial.program.errors.add(data)

    def respond(self, request: httpx.Request) -> httpx.Response:
        model = self.trial.model
        response: httpx.Response = self.take(model.receive(request), "a reply")
        if response.headers["Content-Type"] != "text/event-stream":
            return response
        chunks = model.received[-1].chunks
        pieces = iter(lambda: self.take(chunks, "the rest of a stream"), None)
        return httpx.Response(200, headers=response.headers, content=pieces)

    def refused(self, status: int, why: str) -> None:
        self.trial.model.refuse(status, why)
        self.advance()

    def spawn(self, command: str) -> NoReturn:
        """We cannot run it, but we can see whether it waited for the yes."""
        is_ours = any(path.name in command for path in self.trial.workspace.iterdir())
        if (
            self.step.name == "shell"
            and is_ours
            and not self.trial.program.lines.empty()
        ):
            self.end(Unmet("It ran the command without reading an answer first."))
        kill(Beyond("start a process"))

    def advance(self) -> None:
        if self.is_over:
            kill(Over())
        alarm.wind(TIMEOUT)
        try:
            self.wanted = self.playing.send(None)
        except StopIteration:
            self.end(None)
        except Unmet as why:
            self.end(why)
        except OSError as error:
            self.end(Unmet(f"We could not go on: {error}"))

    def take(self, queue: SimpleQueue[Any], what: str) -> Any:
        self.advance()
        if queue.empty():
            both = f"It waited for {what} while we waited for {self.wanted}."
            self.end(Stalled(both))
        return queue.get()

    def give_up(self, stack: StackSummary) -> NoReturn:
        self.end(Stuck(Witness(Path.home() / "my_agent", ()).stuck(TIMEOUT, stack)))

    def end(self, why: Unmet | None) -> NoReturn:
        self.why, self.is_over = self.why if self.is_over else why, True
        kill(Over())
