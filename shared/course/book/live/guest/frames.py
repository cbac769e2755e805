"""What the page shows for an event. The rows are the ones that the terminal draws."""

import json
import textwrap
from typing import Any

from shared.text import visible
from shared.ui.base import Event
from shared.ui.drawing import Row, rows_for

Frame = dict[str, Any]


def frame_for(event: Event, width: int, pace: float) -> Frame:
    """The page does all the waiting, so that its buttons work meanwhile."""
    match event["type"]:
        case "text" | "reasoning" as kind:
            return {"stream": kind, "text": visible(event["text"]), "wait": pace}
        case "arguments":
            return {"wait": pace / 5}
        case "printed":
            return {"stream": "printed", "text": visible(event["text"])}
        case "typed" if not event["prompt"]:  # A learner's agent prints its own.
            return {"stream": "printed", "text": visible(event["text"]) + "\n"}
        case "wire_request":
            return {"request": whole(event["body"], event["first_new"])}
        case "wire_reply" | "request":
            return {}
        case "start":  # The page has buttons for what to try.
            return {"rows": rows_for(event | {"suggestion": None}, width)}
        case "help":  # The last row is about a terminal's keys.
            return {"rows": rows_for(event, width)[:-1]}
        case "retry":
            return {"rows": rows_for(event, width), "wait": event["seconds"]}
    return {"rows": rows_for(event, width)}


def whole(body: dict[str, Any], first_new: int) -> list[Row]:
    """The body as indented JSON, with a row of its own for each message."""
    head, _, tail = indented(body | {"messages": []}).partition('\n "messages": []')
    rows = [[(f'{head}\n "messages": [', "dim")]]
    for number, message in enumerate(body["messages"], 1):
        comma = "," if number < len(body["messages"]) else ""
        text = textwrap.indent(indented(message), "  ", lambda line: line[0] in " {}")
        rows.append([(text + comma, "new" if number > first_new else "")])
    return [*rows, [(f" ]{tail}", "dim")]]


def indented(value: object) -> str:
    return visible(json.dumps(value, indent=1, ensure_ascii=False))
