"""Calls that only read cannot disturb each other, so they may run side by side.
Any other call runs alone, and nothing moves past it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

from shared.llm import Message, ToolCall, tool_result
from shared.options import Options

from ...agent import Agent

READ_ONLY = {"read_file", "list_dir"}
MAX_AT_ONCE = 8


def install(agent: Agent, options: Options) -> None:
    one_by_one = agent.run_all

    def run_all(calls: list[ToolCall]) -> Iterator[Message]:
        # groupby joins only neighbours, so a read that follows a write still does.
        for reads, neighbours in groupby(calls, key=only_reads):
            group = list(neighbours)
            if reads and len(group) > 1:
                yield from side_by_side(agent, group)
            else:
                yield from one_by_one(group)

    agent.run_all = run_all


def only_reads(call: ToolCall) -> bool:
    return call["function"]["name"] in READ_ONLY


def side_by_side(agent: Agent, calls: list[ToolCall]) -> Iterator[Message]:
    """Plan, gate, run: the usual three steps, each taken for all the calls."""
    agent.ui.notice(f"Running {len(calls)} calls side by side.")
    pool = ThreadPoolExecutor(MAX_AT_ONCE)
    try:
        plans = list(pool.map(agent.tools.plan, calls))
        refusals = []
        for call, plan in zip(calls, plans, strict=True):
            agent.ui.show_call(call)  # Not in the pool: you answer one at a time.
            refusals.append(agent.gate.refusal(plan, agent.ui))
        # map gives results in the order of the calls, whichever finishes first.
        texts = pool.map(lambda plan, refusal: refusal or plan.run(), plans, refusals)
        for call, text in zip(calls, texts, strict=True):
            agent.ui.show_result(call, text)
            yield tool_result(call["id"], text)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C should not wait.
