"""Optional chapters. Each has an `install(agent, options)`, which plugs into one of
the seams that README.md lists, and may return a function that cleans up after it."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from shared.errors import error_result
from shared.llm import ToolCall
from shared.options import Options

from ..agent import Agent
from ..permissions import Gate, Refused, Subject
from ..tools import Request

Turn = Callable[[str], None]
Run = Callable[[ToolCall], str]
Sizes = dict[str, int]
# Wrappers, from the inside out. Any that is not named here goes outside these.
# `project` is outside `verify`, so that an @ in a failed check's output stays text,
# and outside `acp`, so that an @ in a file that the editor attached does too.
WRAP_ORDER = ["verify", "acp", "project"]
# An extra that reads files as it starts comes last, when every guard is in place.
INSTALLED_LAST = ["project"]


class ExtendedGate(Gate):
    """v5's gate, with the seams that the stage itself has no use for."""

    def __init__(self, plain: Gate) -> None:
        vars(self).update(vars(plain))
        self.checks: list[Callable[[Request], None]] = []  # Each may raise, to veto.
        self.approvers: list[Callable[[str, Subject], bool]] = []
        self.refusals = 0  # how often the user has said no

    def before_plan(self, request: Request) -> None:
        for check in self.checks:
            check(request)
        super().before_plan(request)

    def ask(self, tool: str, subject: Subject, preview: object) -> None:
        """An approver may say yes in the user's place. No deny ever gets this far."""
        try:
            if not any(approves(tool, subject) for approves in self.approvers):
                super().ask(tool, subject, preview)
        except Refused:
            self.refusals += 1
            raise


class Extended(Agent):
    """v5's agent, with seams of the same kind."""

    def __init__(self, plain: Agent) -> None:
        vars(self).update(vars(plain))
        self.gate: ExtendedGate = ExtendedGate(plain.gate)
        self.wrappers: dict[str, Callable[[Turn], Turn]] = {}
        self.scheduler: Callable[[Agent, list[ToolCall], Run], Run] | None = None
        self.scheduled: Run | None = None
        self.itemisers: list[Callable[[Agent, Sizes], Sizes]] = []

    def turn(self, text: str) -> None:
        turn: Turn = super().turn
        for name in dict.fromkeys([*WRAP_ORDER, *self.wrappers]):
            if name in self.wrappers:
                turn = self.wrappers[name](turn)
        turn(text)

    def run_all(self, calls: list[ToolCall]) -> None:
        if self.scheduler:
            self.scheduled = self.scheduler(self, calls, super().run)
        super().run_all(calls)

    def run(self, call: ToolCall) -> str:
        return (self.scheduled or super().run)(call)

    def run_for_user(self, call: ToolCall) -> str:
        """A call that is part of no reply, so a no stops nothing else."""
        try:
            return super().run(call)
        except Refused as refusal:
            return error_result(refusal, self.tools.workspace)

    def sizes(self) -> Sizes:
        sizes = super().sizes()
        for itemise in self.itemisers:
            sizes = itemise(self, sizes)
        return sizes


@contextmanager
def installed(plain: Agent, options: Options) -> Iterator[Extended]:
    agent = Extended(plain)
    with ExitStack() as cleanup:
        for name in sorted(options.extras, key=lambda name: name in INSTALLED_LAST):
            extra = import_module(f".{name}.{name}", __name__)
            if close := extra.install(agent, options):
                cleanup.callback(close)
        yield agent
