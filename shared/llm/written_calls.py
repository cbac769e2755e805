"""Calls that a model wrote as text, because its server did not recognise them.

A reply counts if it is nothing but calls. So do calls in the model's own markers that
end a reply, on a line after a finished sentence, as a server would take those too.
Any other is never run. If one has its lines to itself, the model is told so, because
it probably meant to make the call and has gone on to imagine the result.
"""

import json
import re
from typing import Any

from shared.llm.messages import Function, Message, names_of, new_call_id
from shared.llm.missing_calls import reminder_for, request_in
from shared.reminders import QUOTED, REMINDERS
from shared.schema import Json
from shared.text import clean, count
from shared.ui import UI

MARKER = (
    r"<(?:tool_calls?|function_calls?)>|\[TOOL_CALLS\]|<\|(?:python_tag|tool_call)\|>"
)
MARKED = re.compile(rf"^[ \t]*(?:{MARKER}|<function=)", re.MULTILINE)
WRAPPING = re.compile(
    rf"(?:[\s,;]|{MARKER}|</?(?:tool_calls?|function_calls?|tools|function|think)>"
    r"|<\|\w+\|>|`+(?i:json|xml|tool_\w+)?)*"
)
# Llama, Qwen and Mistral put the name before the arguments.
NAME_FIRST = re.compile(r"<function=([^<>\s]+)>\s*|([\w.-]+)\[ARGS\]\s*")
PARAMETER = re.compile(r"<parameter=([^<>\s]+)>\n?(.*?)\n?</parameter>\s*", re.DOTALL)
NAME = re.compile(r"""(?:["']name["']\s*:\s*["']|<function=)([\w.-]+)""")
START = rf"\{{\s*{NAME.pattern}.,\s*.(?:arguments|parameters)"
OPENING = re.compile(rf"[\[\s]*{START}")
STRAY = re.compile(rf"^[ \t]*{START}", re.MULTILINE)
ARGUMENTS = ("arguments", "parameters", "args", "input")
LENIENT_JSON = json.JSONDecoder(strict=False)  # A line break may be left unescaped.


def with_written_calls(
    reply: Message, request: Json, ui: UI, may_be_small: bool
) -> Message:
    """The reply, with the calls in its text made into real ones."""
    tools = names_of(request.get("tools", []))
    wants_text = "response_format" in request or request.get("tool_choice") == "none"
    if not tools or wants_text or reply.get("tool_calls"):
        return reply
    said, written = split(reply["content"])
    asked = [m["content"] for m in request["messages"] if m["role"] == "user"]
    calls = calls_in(written, tools, "".join(asked[-1:]))
    if calls:
        ui.notice(f"The model's text was taken as {count(len(calls), 'tool call')}.")
    elif stray := stray_call(reply["content"], tools, request, may_be_small):
        said, calls = stray
        ui.notice("The reply has a tool call amid its text. That is not run.")
    elif reminder := reminder_for(reply, request["messages"], tools, may_be_small):
        # Its words are dropped. Left in view, they are what a weak model says again.
        said, calls = "", [reminder]
        ui.notice("The reply seems to lack a tool call. The model is reminded.")
    else:
        if any(name in tools for name in NAME.findall(reply["content"])):
            ui.notice("The reply seems to quote a tool call. A quotation is not run.")
        return reply
    made = reply.copy()
    made["content"] = said
    made["tool_calls"] = [
        {"id": new_call_id(), "type": "function", "function": call} for call in calls
    ]
    return made


def stray_call(
    text: str, tools: list[str], request: Json, may_be_small: bool
) -> tuple[str, list[Function]] | None:
    """The text as far as a call on a line of its own, and a call that cannot run.

    A model that does it twice running is left alone: it means it as a quotation.
    """
    if REMINDERS[QUOTED] in request["messages"][-1]["content"]:
        return None
    found = STRAY.search(text)
    if not found or found[1] not in tools:
        return None
    before = text[: found.start()].rstrip()
    try:
        end = LENIENT_JSON.raw_decode(text, text.index("{", found.start()))[1]
    except (ValueError, RecursionError):
        return None
    is_quoted = before.endswith((":", ">")) or before.count("```") % 2
    is_at_work = request["messages"][-1]["content"].startswith("error:")
    # A small model may introduce the call that it means to make, and stop there.
    is_unasked = found[1] not in request_in(request["messages"])
    is_meant = is_at_work or (may_be_small and is_unasked and end == len(text.rstrip()))
    if (is_quoted and not is_meant) or text[end:].partition("\n")[0].strip():
        return None
    return text[:end], [{"name": found[1], "arguments": QUOTED}]


def split(text: str) -> tuple[str, str]:
    """What the model said first, and what may be calls."""
    if marked := MARKED.search(text):
        said = text[: marked.start()].strip()
        # A colon or an open code block introduces a quotation.
        if said.endswith(tuple(".!。")) and said.count("```") % 2 == 0:
            return said, text[marked.start() :]
    return "", text.strip()


def calls_in(text: str, tools: list[str], asked: str) -> list[Function]:
    at = after_wrapping(text, 0)
    marked = bool(MARKED.search(text[:at]) or NAME_FIRST.match(text, at))
    values: list[Any] = []
    while at < len(text):
        try:
            value, end = read_value(text, at)
            values += unwrapped(value)
        except (ValueError, RecursionError):
            return broken(text[at:], marked, tools, values)
        at = after_wrapping(text, end)
    calls = [as_call(value, marked, tools, asked) for value in values]
    return [call for call in calls if call] if all(calls) else []


def after_wrapping(text: str, at: int) -> int:
    found = WRAPPING.match(text, at)
    return found.end() if found else at


def read_value(text: str, at: int) -> tuple[Any, int]:
    """The JSON or the named call that starts here, and where it ends."""
    named = NAME_FIRST.match(text, at)
    if not named:
        return LENIENT_JSON.raw_decode(text, at)
    name, at = named[1] or named[2], named.end()
    arguments = {}
    while parameter := PARAMETER.match(text, at):
        arguments[parameter[1]], at = parameter[2], parameter.end()
    if not text.startswith("</function>", at):
        if arguments:
            raise ValueError("the call was cut off")
        arguments, at = LENIENT_JSON.raw_decode(text, at)
    return {"name": name, "arguments": arguments}, at


def unwrapped(value: Any) -> list[Any]:
    match value:
        case [*inner] | {"tool_calls": [*inner]}:
            return [call for item in inner for call in unwrapped(item)]
        case {"function": dict(call)} | {"function_call": dict(call)}:
            return [call]
    return [value]


def as_call(value: Any, marked: bool, tools: list[str], asked: str) -> Function | None:
    """Without a marker, JSON may be the answer. Only a call's exact shape will do."""
    if not isinstance(value, dict):
        return None
    rest = {key: value[key] for key in value if key not in ("type", "id", "index")}
    name = rest.pop("name", "") or rest.pop("tool", "") or rest.pop("function", "")
    key = next((key for key in ARGUMENTS if key in rest), "")
    # A tool that does not exist gets an error, unless the user asked to see its call.
    invented = key == "arguments" and str(name) not in asked
    if not marked and not (list(rest) == [key] and (name in tools or invented)):
        return None
    arguments = (rest[key] if key else rest) or {}
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    return {"name": clean(str(name)), "arguments": clean(arguments)}


def broken(
    rest: str, marked: bool, tools: list[str], before: list[Any]
) -> list[Function]:
    """One call that cannot run, so that the model is told. Prose gives none."""
    opening = OPENING.match(rest)
    if opening and opening[1] in tools:
        return [{"name": opening[1], "arguments": rest}]
    if marked and (rest.startswith(tuple("{}[]")) or NAME_FIRST.match(rest)):
        name = NAME.search(rest + json.dumps(before))
        return [{"name": name[1] if name else "", "arguments": rest}]
    return []
