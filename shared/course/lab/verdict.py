"""What a trial is told to do, and what it finds. JSON can carry both."""

from dataclasses import dataclass, field
from typing import Any

from shared.course.grading.scorecard import FAILED, NOT_RUN, PASSED

PATIENCE = 5  # seconds of computing for one check; ours need a fraction of one
RUNNING, SKIPPED = "running", "skipped"
BORROWED = "Your code loads one of our stages, which earns nothing. Write it yourself."


@dataclass
class Orders:
    """There is no lab in here, since a lab holds its own answer."""

    number: int  # of the stage
    files: list[str]  # the checks
    given: list[str]  # the lines that came with the starter
    first_only: bool = True  # Stop at the first failure.
    patience: float = PATIENCE
    done: list[str] = field(default_factory=list)  # by an earlier process
    usual: dict[str, list[float]] = field(default_factory=dict)  # the solution's times
    hangs: list[int] = field(default_factory=list)  # which of those times have run out


@dataclass
class Outcome:
    check: str  # its function's name
    name: str
    stage: int
    private: bool
    status: str = NOT_RUN
    message: str = ""
    spent: list[float] = field(default_factory=list)  # seconds: computing, and in all
    given: str = ""  # its input, if it called one function and not the whole agent
    sent: list[Any] = field(default_factory=list)  # the last messages to the model
    errors: list[str] = field(default_factory=list)  # that ended a turn
    caught: str = ""  # an exception that the code caught, and that may be the cause
    printed: str = ""


@dataclass
class Verdict:
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    trouble: str = ""  # why some of the checks, or all, could not be run
    is_mistake: bool = False  # The trouble is a syntax error, and so earns a 0.
    hangs: list[int] = field(default_factory=list)

    def take(self, key: str = "", **news: Any) -> None:
        """Hear from a trial, about one check or about the whole run."""
        if "check" in news:
            self.outcomes.setdefault(key, Outcome(**news))
        elif key:
            vars(self.outcomes[key]).update(news)
        elif "unwritten" not in news:
            vars(self).update(news)
        elif self.having(PASSED) and not self.problem:
            last = self.having(PASSED)[-1]
            last.status, last.message = FAILED, news["unwritten"]

    def having(self, *statuses: str) -> list[Outcome]:
        return [each for each in self.outcomes.values() if each.status in statuses]

    @property
    def failure(self) -> Outcome | None:
        return next(iter(self.having(FAILED)), None)

    @property
    def problem(self) -> str:
        """Empty if the lab is solved."""
        return self.trouble or (self.failure.message if self.failure else "")
