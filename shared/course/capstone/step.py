"""A step of the capstone.

It is a coroutine, which pauses whenever it waits for the program. So the same step can
judge a process in a terminal, and a file in the book, which has no threads.
"""

from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field

from shared.course.capstone.language import Language
from shared.course.capstone.trial import Trial

Play = Callable[[Trial], Coroutine[str, None, None]]
WIRE = ("stream", "retry", "failed-turn")  # --core leaves these out.


@dataclass(frozen=True)
class Step:
    name: str
    stage: int
    goal: str
    play: Play
    hint: str  # for any language
    python: str = ""  # what to add to the hint for that language
    node: str = ""

    def hint_for(self, language: Language) -> str:
        more = {Language.PYTHON: self.python, Language.NODE: self.node}
        return f"{self.hint} {more.get(language, '')}".rstrip()


@dataclass
class Stage:
    number: int
    title: str
    steps: list[Step] = field(default_factory=list)

    def step(
        self, goal: str, hint: str, python: str = "", node: str = ""
    ) -> Callable[[Play], None]:
        """Add a function as the next step, which takes the function's name."""

        def add(play: Play) -> None:
            name = play.__name__.replace("_", "-")
            self.steps.append(Step(name, self.number, goal, play, hint, python, node))

        return add
