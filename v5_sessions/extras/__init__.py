"""Optional chapters. Each has an `install(agent, options)`, which plugs into one of
the seams that README.md lists, and may return a function that cleans up after it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from importlib import import_module

from shared.llm import ToolCall
from shared.options import Options

from ..agent import Agent
from ..permissions import Gate, Subject

Turn = Callable[[str], None]
Sizes = dict[str, int]
# Wrappers, from the inside out. Any that is not named here goes outside these.
# `project` is outside `verify`, so that an @ in a failed check's output stays text,
# and outside `acp`, so that an @ in a file that the editor attached does too.
WRAP_ORDER = ["verify", "acp", "project"]
# An extra that reads files as it starts comes last, when every guard is in place.
INSTALLED_LAST = ["project"]


class ExtendedGate(Gate):
    """An approver may say yes in the user's place. No deny ever gets this far."""

    def __init__(self, plain: Gate) -> None:
        vars(self).update(vars(plain))
        self.approvers: list[Callable[[str, Subject], bool]] = []

    def ask(self, tool: str, subject: Subject, preview: object) -> None:
        if not any(approves(tool, subject) for approves in self.approvers):
            super().ask(tool, subject, preview)


@dataclass
class Extended(Agent):
    """v5's agent, with the seams that the stage itself has no use for."""

    gate: ExtendedGate
    wrappers: dict[str, Callable[[Turn], Turn]] = field(default_factory=dict)
    scheduler: Callable[[Agent, list[ToolCall]], None] = Agent.run_all
    itemisers: list[Callable[[Agent, Sizes], Sizes]] = field(default_factory=list)

    def turn(self, text: str) -> None:
        turn: Turn = super().turn
        for name in dict.fromkeys([*WRAP_ORDER, *self.wrappers]):
            if name in self.wrappers:
                turn = self.wrappers[name](turn)
        turn(text)

    def run_all(self, calls: list[ToolCall]) -> None:
        self.scheduler(self, calls)

    def sizes(self) -> Sizes:
        sizes = super().sizes()
        for itemise in self.itemisers:
            sizes = itemise(self, sizes)
        return sizes


@contextmanager
def installed(plain: Agent, options: Options) -> Iterator[Extended]:
    agent = Extended(**vars(plain))
    agent.gate = ExtendedGate(plain.gate)
    with ExitStack() as cleanup:
        for name in sorted(options.extras, key=lambda name: name in INSTALLED_LAST):
            extra = import_module(f".{name}.{name}", __name__)
            if close := extra.install(agent, options):
                cleanup.callback(close)
        yield agent
