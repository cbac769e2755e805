"""How each event looks: rows of (text, style) pieces, with no screen involved."""

import json
import os
import shlex
from collections.abc import Callable, Mapping
from typing import Any

from shared.llm.apis import history_in
from shared.llm.usage import in_words
from shared.text import count, one_line, visible
from shared.ui import tool_calls
from shared.ui.base import Event
from shared.ui.layout import Row as Row
from shared.ui.layout import Rows as Rows
from shared.ui.layout import wrapped
from shared.ui.tool_calls import arguments_of

PROMPT = "you> "
CHOICES = "[y]es, [a]lways, or [N]o> "
ROLES = {"system": "magenta", "user": "green", "assistant": "cyan", "tool": "yellow"}
# Each part has its own mark as well as its colour, for screens without colour.
PARTS = [("#", "magenta"), ("=", "yellow"), ("%", "blue"), ("*", "green")]
COMMANDS = {
    "/help": "this list",
    "/exit": "leave (so does Ctrl-D; Ctrl-C ends only the turn)",
    "/result": "the last result or change, whole; /result 2 is the one before",
    "/messages": "the history, one line a message",
    "/tools": "what the model can call",
    "/context": "what fills the model's window",
    "/compact": "summarise the older half now",
}
# The events that answer a slash command. Under -p, they go to stdout.
ANSWERS = ["help", "whole_result", "messages", "tools", "context"]


def rows_for(event: Event, width: int) -> list[Row]:
    draw = DRAW.get(event["type"])
    rows = draw(event, width) if draw else iter(())
    return [[(visible(text), style) for text, style in row] for row in rows]


def plain(row: Row) -> str:
    return "".join(text for text, _ in row)


def start(event: Event, width: int) -> Rows:
    script = " (a script, not a real model)" if event["suggestion"] else ""
    yield [(f"Pinocchio {event['stage']}", "bold"), (f"  {event['model']}{script}", "")]
    if event["workspace"]:
        yield [(f"Workspace: {event['workspace']}", "dim")]
    yield [("/help lists the commands, and /exit leaves.", "dim")]
    if event["suggestion"]:
        yield from wrapped(event["suggestion"], "", width, "Try: ")


def run(event: Event, width: int) -> Rows:
    yield from wrapped(event["caption"], "bold magenta", width, "# ")
    yield [(f"$ {shlex.join(event['command'])}", "bold")]


def typed(event: Event, width: int) -> Rows:
    yield [(event["prompt"], "bold green"), (event["text"], "bold")]


def session(event: Event, width: int) -> Rows:
    path = event["path"].removeprefix(os.getcwd() + os.sep)
    if not event["count"]:
        yield [(f"Saving to {path}", "dim")]
        return
    total = count(event["count"], "message")
    yield [(f"Resumed {total} from {path}, ending:", "dim")]
    for message in event["last"]:
        yield message_row("  ", message, width)


def retry(event: Event, width: int) -> Rows:
    text = f"{event['text']} Starting over in {event['seconds']:.3g} s."
    return wrapped(text, "yellow", width, "! ")


def done(event: Event, width: int) -> Rows:
    if words := in_words(event):
        yield [(f"[tokens: {words}]", "dim")]


def compaction(event: Event, width: int) -> Rows:
    sizes = f"{event['before']:,} -> {event['after']:,} tokens"
    yield [(f"~ Summarised {count(event['summarised'], 'message')}: {sizes}", "blue")]


def context(event: Event, width: int) -> Rows:
    used, budget = sum(event["sizes"].values()), event["budget"]
    cells = min(width, 80) - 2
    bar: Row = []
    legend = []
    total = drawn = 0
    for index, (name, size) in enumerate(event["sizes"].items()):
        mark, style = PARTS[index] if index < len(PARTS) else ("+", "cyan")
        total += size
        length = round(cells * total / max(used, budget)) - drawn
        drawn += length
        bar.append((mark * length, style))
        legend.append([(f" {mark}", style), (f" {size:>7,}  {name}", "")])
    yield [("[", ""), *bar, ("." * (cells - drawn), "dim"), ("]", "")]
    yield from legend
    yield [(f"   {used:>7,}  of {budget:,} tokens ({used / budget:.0%})", "bold")]


def messages(event: Event, width: int) -> Rows:
    if not event["messages"]:
        yield [("No messages yet.", "dim")]
    for number, message in enumerate(event["messages"], 1):
        yield message_row(f"{number:>3} ", message, width)


def message_row(prefix: str, message: Mapping[str, Any], width: int) -> Row:
    role = message.get("role", "summary")
    words = [str(message.get("content") or message.get("summary") or "")]
    if "role" not in message and "branch" in message:
        role, words = "branch", [f"from turn {message['branch']}"]
    if message.get("from_text"):
        words = ["(as text)"]
    for made in message.get("tool_calls") or []:
        function = made["function"]
        words.append(f"{function['name']}({arguments_of(function['arguments'])})")
    text = one_line(" ".join(words), max(width - len(prefix) - 10, 9))
    return [(prefix, "dim"), (f"{role:<10}", ROLES.get(role, "blue")), (text, "")]


def tools(event: Event, width: int) -> Rows:
    for tool in event["tools"]:
        names = ", ".join(tool["parameters"].get("properties", {}))
        yield [(tool["name"], "bold cyan"), (f"({names})", "")]
        yield from wrapped(tool["description"], "dim", width, "  ")


def commands(event: Event, width: int) -> Rows:
    for name in event["commands"]:
        yield [(f"{name:<11}", "bold"), (COMMANDS.get(name, ""), "")]
    yield [
        ("For a new line in a message, end the line with \\ or press Alt-Enter.", "dim")
    ]


def wire_request(event: Event, width: int) -> Rows:
    sent, offered = history_in(event["body"]), event["body"].get("tools", [])
    rest = {k: v for k, v in event["body"].items() if v is not sent and k != "tools"}
    yield [(f">> POST {event['url']}", "bold magenta")]
    yield from json_rows(rest, "   ", "dim", width)
    if offered:
        names = ", ".join(tool.get("function", tool)["name"] for tool in offered)
        yield from wrapped(f"tools: {names}", "dim", width, "   ")
    yield [(f"   {count(len(sent), 'message')}, with + on the new ones:", "dim")]
    for index, message in enumerate(sent):
        if index >= event["first_new"]:
            yield from json_rows(
                message, " + ", ROLES[message.get("role", "tool")], width
            )
        elif isinstance(message.get("content"), str):
            yield message_row("   ", message, width)
        else:  # blocks, or an item that is no message
            role = message.get("role") or "item"
            text = json.dumps(message.get("content") or message, ensure_ascii=False)
            yield message_row("   ", {"role": role, "content": text}, width)


def wire_reply(event: Event, width: int) -> Rows:
    yield [("<< the reply, joined from its stream", "bold magenta")]
    yield from json_rows(event["message"], "   ", "cyan", width)


def json_rows(value: Any, prefix: str, style: str, width: int) -> Rows:
    return wrapped(json.dumps(value, ensure_ascii=False), style, width, prefix)


DRAW: dict[str, Callable[[Event, int], Rows]] = {
    "start": start,
    "session": session,
    "ready": lambda event, width: iter([[]]),
    "typed": typed,
    "run": run,
    "killed": lambda event, width: iter([[("(kill -9)", "bold red")], []]),
    "retry": retry,
    "call": tool_calls.call,
    "change": tool_calls.change,
    "result": tool_calls.result,
    "question": tool_calls.question,
    "compaction": compaction,
    "notice": lambda event, width: wrapped(event["text"], "yellow", width, "! "),
    # One line however long, so that a script can grep for it.
    "error": lambda event, width: iter([[(f"! {event['text']}", "bold red")]]),
    "done": done,
    "whole_result": tool_calls.whole_result,
    "help": commands,
    "messages": messages,
    "tools": tools,
    "context": context,
    "wire_request": wire_request,
    "wire_reply": wire_reply,
}
