"""All the steps in order, and playing them against a process."""

import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from shared.course.capstone import compaction, loop, permissions, sessions, tools
from shared.course.capstone.chance import Chance, new_seed
from shared.course.capstone.expecting import NotStarted, OutOfTime, TimedOut, Unmet
from shared.course.capstone.language import Language, language_of
from shared.course.capstone.program import Process, environment, locate
from shared.course.capstone.step import WIRE, Step
from shared.course.capstone.trial import Trial
from shared.mock.server import Server, serving

STAGES = [loop.STAGE, tools.STAGE, permissions.STAGE, compaction.STAGE, sessions.STAGE]
STEPS = [step for stage in STAGES for step in stage.steps]
TICK = 0.01  # seconds between looks at the output, the process and the disk
MAX_TIMEOUTS = 3  # for a program that has passed no step


@dataclass
class Failed:
    step: Step
    why: Unmet
    trial: Trial
    language: Language


Results = dict[Step, Failed | None]  # A step that is not in it was not run.


def chosen(stage: int, core: bool) -> list[Step]:
    return [s for s in STEPS if s.stage <= stage and not (core and s.name in WIRE)]


@dataclass
class Judge:
    command: Sequence[str]
    timeout: float
    folder: Path = field(default_factory=Path.cwd)  # where the command starts
    env: dict[str, str] = field(default_factory=environment)
    scratch: Path | None = None  # where each step's files go
    check: Callable[[], object] = str  # It may raise, to end a step.
    seed: int = field(default_factory=new_seed)

    def each(self, steps: list[Step]) -> Iterator[tuple[Step, Failed | None]]:
        """Once a step has passed, a timeout says nothing about the steps to come."""
        timeouts, has_passed = 0, False
        for step in steps:
            failed = self.judge(step)
            yield step, failed
            if failed is None:
                has_passed = True
            elif isinstance(failed.why, NotStarted | OutOfTime):
                return
            elif isinstance(failed.why, TimedOut) and not has_passed:
                timeouts += 1
                if timeouts == MAX_TIMEOUTS:
                    return

    def judge(self, step: Step) -> Failed | None:
        """Each step has a new process, server and workspace."""
        chance, language = Chance.of(self.seed, step.name), language_of(self.command)
        made = tempfile.TemporaryDirectory(dir=self.scratch, ignore_cleanup_errors=True)
        with made as top, contextlib.ExitStack() as stack:
            trial = Trial(
                Path(top).resolve(), lambda: self.process(trial, server), chance
            )
            server: Server = stack.enter_context(serving(trial.model.handle))
            stack.enter_context(trial.cleanup)
            server.on_refusal, trial.model.url = trial.model.refuse, server.url
            stack.callback(trial.model.close)
            stack.callback(lambda: trial.program.stop())
            try:
                self.play(step, trial)
            except Unmet as why:
                return Failed(step, why, trial, language)
            except OSError as error:  # It has removed or locked its own workspace.
                blocked = Unmet(f"We could not go on: {error}")
                return Failed(step, blocked, trial, language)
        return None

    def process(self, trial: Trial, server: Server) -> Process:
        argv = [locate(self.command[0], self.folder), *self.command[1:]]
        return Process(argv, self.folder, self.env)

    def play(self, step: Step, trial: Trial) -> None:
        playing, waits, deadline = step.play(trial), -1, 0.0
        with contextlib.suppress(StopIteration):
            while wanted := playing.send(None):
                self.check()
                if waits != trial.waits:
                    waits, deadline = trial.waits, time.monotonic() + self.timeout
                if time.monotonic() > deadline:
                    waited = f"We waited {self.timeout:g} s for {wanted}"
                    raise TimedOut(f"{waited}, and then stopped it.")
                trial.model.arrival.wait(TICK)
                trial.model.arrival.clear()
