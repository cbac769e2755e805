"""How a tool call looks: the call, its question, its change and its result."""

import json
import re
from typing import Any

from shared.text import count, exact, one_line
from shared.ui.base import Event
from shared.ui.layout import Rows, fitted, wrapped

SHELL = "bash"
LAST_LINES = 8
DIFF = {"+": "green", "-": "red", "@": "cyan"}
STATUS = re.compile(r"\[exit status -?\d+\]")


class Calls:
    """Adds to an event what its drawing must know about the events before it."""

    def __init__(self) -> None:
        self.names: dict[str, str] = {}
        self.above: str | None = None  # the command in the last rows drawn

    def explained(self, event: Event) -> Event:
        above, self.above = self.above, None
        match event["type"]:
            case "call":
                self.names[event["id"]] = event["name"]
                self.above = command_of(event)
            case "question":
                return event | {"is_above": event["preview"] == above}
            case "result":
                return event | {"name": self.names.pop(event.get("id", ""), "")}
        return event


def call(event: Event, width: int) -> Rows:
    name, command = one_line(event["name"], 30), command_of(event)
    arguments = arguments_of(event["arguments"], "command" if command else None)
    arguments = one_line(arguments, max(width - len(name) - 3, 9))
    yield [(f"* {name}", "bold cyan"), (f" {arguments}".rstrip(), "")]
    if command:
        yield from quoted(command)


def command_of(call: Event) -> str | None:
    """A shell command, unless it would fill the screen."""
    arguments = parsed(call["arguments"]) if call["name"] == SHELL else None
    command = (arguments or {}).get("command")
    short = isinstance(command, str) and len(command) < 1_500
    return command if short and str(command).count("\n") < 15 else None


def arguments_of(text: str, without: str | None = None) -> str:
    if (arguments := parsed(text)) is None:
        return text
    return " ".join(
        f"{name}={json.dumps(value, ensure_ascii=False)}"
        for name, value in arguments.items()
        if name != without
    )


def parsed(text: str) -> dict[str, Any] | None:
    try:
        return dict(json.loads(text).items())
    except (ValueError, AttributeError, RecursionError):
        return None


def question(event: Event, width: int) -> Rows:
    lines = [] if event.get("is_above") else list(quoted(event["preview"]))
    yield from lines
    long = f" ({len(lines)} lines above)" if len(lines) > 15 else ""
    title = exact(event["title"]).replace("\n", "\\n")
    always = event.get("always") and f"  (always: {event['always']}, until you exit)"
    yield [(f"Allow {title}?{long}", "bold yellow"), (always or "", "dim")]


def quoted(preview: str) -> Rows:
    """Nothing is cropped here, and a bar marks each line as quoted."""
    is_diff = preview.startswith("@@ ")
    for line in exact(preview).removesuffix("\n").split("\n"):
        yield [("  | ", "dim"), (line, DIFF.get(line[:1], "") if is_diff else "bold")]


def change(event: Event, width: int) -> Rows:
    if event["diff"] is None:
        size = f"  {count(event['added'], 'line')} added, {event['removed']:,} removed"
        yield [(size, "bold"), (" (/result shows the diff)", "dim")]
    else:
        yield from quoted(event["diff"])


def result(event: Event, width: int) -> Rows:
    text = event["text"].strip()
    if event.get("name") == SHELL:
        yield from output(event["text"], width)
    elif text.startswith("error:"):
        yield from error(text, width)
    else:
        lines = text.count("\n") + 1
        more = f" ({count(lines, 'line')})" if lines > 1 else ""
        yield [("  " + one_line(text, max(width - len(more) - 2, 9)) + more, "dim")]


def error(text: str, width: int) -> Rows:
    return wrapped(one_line(text, 2 * width), "red", width, "  ")


def output(text: str, width: int) -> Rows:
    """A command says how it went at its end."""
    lines = (text.rstrip().lstrip("\n") or "(no output)").split("\n")
    if lines[0].startswith("error:"):
        yield from error(lines.pop(0), width)
    if len(lines) > LAST_LINES + 1:
        earlier = count(len(lines) - LAST_LINES, "earlier line")
        yield [(f"  ({earlier}: /result shows them)", "dim italic")]
        lines = lines[-LAST_LINES:]
    for line in lines:
        style = "yellow" if STATUS.fullmatch(line) else "dim"
        yield [(f"  {fitted(line, width - 2)}".rstrip(), style)]


def whole_result(event: Event, width: int) -> Rows:
    yield from call(event, width)
    if event["diff"]:
        yield from quoted(event["diff"])
    for line in event["text"].removesuffix("\n").split("\n"):
        yield [(line.removesuffix("\r"), "")]
