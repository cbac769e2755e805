"""Going back to an earlier turn, in a file that can only be added to. A branch is
a compaction that keeps nothing, followed by a copy of the view as it was then."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, cast

from shared.errors import Failure
from shared.options import Options

from ...agent import Agent
from ...view import Entry, split


@dataclass
class Turn:
    text: str
    parent: int  # the number of the turn that it goes on from
    end: int  # the history up to here gives the view after this turn


def install(agent: Agent, options: Options) -> None:
    agent.ui.commands["/tree"] = lambda _: show(agent)
    agent.ui.commands["/branch"] = lambda number: branch(agent, number)


def branch(agent: Agent, number: str) -> None:
    turns, _ = turns_in(agent.messages)
    if number not in map(str, range(len(turns))):
        raise Failure(f"Write /branch N, with N from 0 to {len(turns) - 1}. See /tree.")
    summary, request, recent = split(agent.messages[: turns[int(number)].end])
    # Plain v5 ignores `branch` and `copy`, and so arrives at the very same view.
    record: Any = {"type": "compaction", "summary": summary, "request": request}
    record |= {"summarised": 0, "keep": 0, "branch": int(number)}
    copies: list[Any] = [{**message, "copy": True} for message in recent]
    # Twice, or one damaged line would run the two attempts together.
    for entry in [record, record, *copies]:
        agent.remember(entry)
    agent.ui.notice(f"Going on from turn {number}. Your files are as you left them.")


def turns_in(history: list[Entry]) -> tuple[list[Turn], int]:
    """Every turn, from 0 for the empty start, and the number of the current one."""
    turns, current, is_open = [Turn("(the start)", 0, 0)], 0, False
    for index, entry in enumerate(cast(list[dict[str, Any]], history)):
        if "branch" in entry and "role" not in entry:
            # If damage has cost us that turn, draw the branch from the start.
            current = entry["branch"] if entry["branch"] in range(len(turns)) else 0
            is_open = False
        elif entry.get("role") == "user" and not entry.keys() & {"copy", "note"}:
            words = entry["content"].rpartition("</file>\n")[2]  # without @files
            turns.append(Turn(words, current, index))
            current, is_open = len(turns) - 1, True
        if is_open:
            turns[-1].end = index + 1
    return turns, current


def show(agent: Agent) -> None:
    turns, current = turns_in(agent.messages)
    children = defaultdict(list)
    for number, turn in enumerate(turns[1:], 1):
        children[turn.parent].append(number)
    rows = []
    waiting = [(0, "", "")]  # a turn, the lines before it, and before what follows it
    while waiting:
        number, lines, below = waiting.pop()
        rows.append({"number": number, "lines": lines, "text": turns[number].text})
        for child in reversed(children[number]):
            if len(children[number]) == 1:  # Only a fork is indented.
                waiting.append((child, below, below))
            else:
                rail = "   " if child == children[number][-1] else "|  "
                waiting.append((child, below + "+- ", below + rail))
    agent.ui.emit("tree", turns=rows, current=current)
