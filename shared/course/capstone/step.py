"""A step of the capstone, and the way that it fails."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shared.course.capstone.trial import Trial

Play = Callable[["Trial"], None]


class Unmet(Exception):
    """The program did not do what the step expects. The text says what it did."""


class NotStarted(Unmet):
    """There was no program to judge, so the step's hint would not help."""


@dataclass(frozen=True)
class Step:
    name: str
    stage: int
    goal: str
    hint: str
    play: Play


@dataclass
class Stage:
    number: int
    title: str
    steps: list[Step] = field(default_factory=list)

    def step(self, goal: str, hint: str) -> Callable[[Play], None]:
        """Add a function as the next step, which takes the function's name."""

        def add(play: Play) -> None:
            name = play.__name__.replace("_", "-")
            self.steps.append(Step(name, self.number, goal, hint, play))

        return add


def expect(condition: object, otherwise: str) -> None:
    if not condition:
        raise Unmet(otherwise)


def word() -> str:
    """A made-up word that no program can know beforehand."""
    pairs = (random.choice("bdfgklmnprstvz") + random.choice("aeiou") for _ in range(5))
    return "".join(pairs)
