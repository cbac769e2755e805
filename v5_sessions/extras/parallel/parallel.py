"""Calls that only read cannot disturb each other, so they may run side by side.
Any other call runs alone, and nothing moves past it."""

from concurrent.futures import ThreadPoolExecutor
from itertools import takewhile

from shared.llm import ToolCall, tool_result
from shared.options import Options

from ...agent import Agent
from .. import Extended

READ_ONLY = {"read_file", "list_dir"}
MAX_AT_ONCE = 8


def install(agent: Extended, options: Options) -> None:
    agent.scheduler = side_by_side


def side_by_side(agent: Agent, calls: list[ToolCall]) -> None:
    """Every call still goes through `agent.run`, and so through the gate."""
    agent.gate.said_no = False
    agent.tools.just_read.clear()
    pool = ThreadPoolExecutor(MAX_AT_ONCE)
    try:
        while calls:
            reads = list(takewhile(lambda call: is_quiet_read(agent, call), calls))
            group = reads or calls[:1]
            if len(group) > 1:
                agent.ui.notice(f"Running {len(group)} calls side by side.")
            for call in group:
                agent.ui.show_call(call)
            # map gives results in the order of the calls, whichever finishes first.
            results = pool.map(agent.run, group) if reads else [agent.run(group[0])]
            for call, result in zip(group, results, strict=True):
                text = agent.tools.for_model(call, result)
                agent.ui.show_result(call, text)
                agent.remember(tool_result(call["id"], text))
            calls = calls[len(group) :]
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C should not wait.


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
