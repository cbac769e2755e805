"""Going back to an earlier turn. Here are its commands' help, and its event's look."""

from shared.text import one_line
from shared.ui import drawing
from shared.ui.base import Event


def draw(event: Event, width: int) -> drawing.Rows:
    for turn in event["turns"]:
        here = " <- you are here" if turn["number"] == event["current"] else ""
        start = f"{turn['lines']}{turn['number']} "
        text = one_line(turn["text"], max(width - len(start + here), 9))
        yield [(start, "dim"), (text, ""), (here, "bold green")]


drawing.COMMANDS["/tree"] = "every turn, with its branches"
drawing.COMMANDS["/branch"] = "go on from an earlier turn: /branch N"
drawing.DRAW["tree"] = draw
drawing.ANSWERS.append("tree")
