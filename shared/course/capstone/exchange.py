"""A record of what passed between the program and us, to show when a step fails."""

import json
from typing import Any

from shared.course.capstone.model import Request
from shared.schema import Json
from shared.text import count, one_line

WIDTH = 66
LAST_EVENTS = 12
FIRST_MESSAGES, LAST_MESSAGES = 4, 6  # A summary and its cut are among the first.


class Exchange:
    def __init__(self) -> None:
        self.events: list[list[str] | Request] = []

    def note(self, text: str) -> None:
        self.events.append(labelled("", [f"({text})"]))

    def typed(self, line: str) -> None:
        self.events.append(labelled("stdin", [one_line(line, WIDTH) or "(empty line)"]))

    def received(self, request: Request) -> None:
        self.events.append(request)

    def replied(self, message: Json) -> None:
        self.events.append(labelled("reply", parts(message, WIDTH)))

    def lines(self) -> list[str]:
        """The latest events. Only the last request has its earlier messages listed."""
        recent = self.events[-LAST_EVENTS:]
        requests = [event for event in recent if isinstance(event, Request)]
        earlier = count(len(self.events) - len(recent), "earlier event")
        lines = labelled("", [f"({earlier})"]) if recent != self.events else []
        for event in recent:
            if isinstance(event, Request):
                ends = (
                    (FIRST_MESSAGES, LAST_MESSAGES) if event is requests[-1] else (0, 1)
                )
                lines += labelled("request", outline(event, *ends))
            else:
                lines += event
        return lines


def outline(request: Request, first: int, last: int) -> list[str]:
    messages = request.body.get("messages")
    if not isinstance(messages, list):
        return [one_line(json.dumps(request.body), WIDTH)]
    tools = "with tools" if request.body.get("tools") else "no tools"
    size = count(request.size(), "token")
    lines = [f"{count(len(messages), 'message')}, {tools}, {size}"]
    for index, message in enumerate(messages):
        if index < first or index >= len(messages) - last:
            role = message.get("role") if isinstance(message, dict) else None
            lines += labelled(one_line(str(role), 9), parts(message, WIDTH - 10))
        elif index == first:
            lines.append("...")
    return lines


def parts(message: Any, width: int) -> list[str]:
    """A message as a few short lines. It may be one that the server refused."""
    if not isinstance(message, dict):
        return [one_line(json.dumps(message), width)]
    found = []
    if reasoning := message.get("reasoning_content"):
        found.append(f"(reasoning) {reasoning}")
    if "tool_call_id" in message:
        found += [f"for {message['tool_call_id']}:", str(message.get("content"))]
    elif content := message.get("content"):
        found.append(str(content))
    calls = message.get("tool_calls") or []
    for call in calls if isinstance(calls, list) else [calls]:
        match call:
            case {"id": id_, "function": {"name": name, "arguments": arguments}}:
                found.append(f"{id_}: {name} {arguments}")
            case _:
                found.append(json.dumps(call))
    return [one_line(part, width) for part in found] or ["(empty)"]


def labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{'' if index else label:10}{line}" for index, line in enumerate(lines)]
