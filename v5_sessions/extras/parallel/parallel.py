"""Calls that only read cannot disturb each other, so they may run side by side.
Any other call runs alone, and nothing moves past it."""

from concurrent.futures import Future, ThreadPoolExecutor
from itertools import takewhile

from shared.llm import ToolCall
from shared.options import Options

from ...agent import Agent
from .. import Extended, Run

READ_ONLY = {"read_file", "list_dir"}
MAX_AT_ONCE = 8


def install(agent: Extended, options: Options) -> None:
    agent.scheduler = side_by_side


def side_by_side(agent: Agent, calls: list[ToolCall], run: Run) -> Run:
    """`run_all` still takes the calls in order, but may find one already under way."""
    begun: dict[str, Future[str]] = {}

    def begin_reads(first: int) -> None:
        reads = list(takewhile(lambda call: is_quiet_read(agent, call), calls[first:]))
        if len(reads) > 1:
            agent.ui.notice(f"Running {len(reads)} calls side by side.")
            pool = ThreadPoolExecutor(MAX_AT_ONCE)
            for call in reads:  # Each still goes through `Agent.run`, and the gate.
                begun[call["id"]] = pool.submit(run, call)
            pool.shutdown(wait=False)

    def result_of(call: ToolCall) -> str:
        if call["id"] not in begun:
            begin_reads(calls.index(call))
        if call["id"] not in begun:
            return run(call)
        try:
            return begun[call["id"]].result()
        except KeyboardInterrupt:
            for work in begun.values():
                work.cancel()
            raise

    return result_of


def is_quiet_read(agent: Agent, call: ToolCall) -> bool:
    """A read that needs a question runs alone, since you answer one at a time."""
    name, gate = call["function"]["name"], agent.gate
    if name not in READ_ONLY:
        return False
    try:
        subject = gate.subject_of(agent.tools.check(call))
    except Exception:  # Run alone, it gets the error as its result.
        return False
    return gate.yes or gate.look_up(name, subject) != "ask"
