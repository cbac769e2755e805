"""Calls that a model wrote as text, because its server did not recognise them.

From a local server, a reply that is nothing but calls is taken as those calls. Any
other text is never run, since the user may have asked to see it.
"""

import json
import re
from typing import Any

from shared.llm.call_pieces import check_count
from shared.llm.messages import Function, Message, new_call_id
from shared.schema import Json
from shared.text import clean, count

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
OPENING = re.compile(rf"[\[\s]*\{{\s*{NAME.pattern}.,\s*.(?:arguments|parameters)")
# The last two are DeepSeek's, old and new.
SIGN = re.compile(rf'{NAME.pattern}|{MARKER}|invoke name="([\w.-]+)|tool\u2581sep')
ARGUMENTS = ("arguments", "parameters", "args", "input")
LENIENT_JSON = json.JSONDecoder(strict=False)  # A line break may be left unescaped.


def wants_text(fields: Json) -> bool:
    """Whether a request asks for a format or forbids calls, in any API's words."""
    has_format = "response_format" in fields or any(
        isinstance(fields.get(name), dict) and "format" in fields[name]
        for name in ("text", "output_config")
    )
    return has_format or fields.get("tool_choice") in ("none", {"type": "none"})


def read_written_calls(reply: Message, tools: list[str], is_local: bool) -> str:
    """Add to a reply the calls that its text is. Returns what to tell the user."""
    if not tools or reply.get("tool_calls"):
        return ""
    if is_local and (calls := calls_in(reply["content"].strip(), tools)):
        check_count(calls)
        reply["from_text"] = True
        reply["tool_calls"] = [
            {"id": new_call_id(), "type": "function", "function": f} for f in calls
        ]
        return f"The model's text was taken as {count(len(calls), 'tool call')}."
    if any("".join(name) in ["", *tools] for name in SIGN.findall(reply["content"])):
        return "The reply has text that looks like a tool call. It was not run."
    return ""


def calls_in(text: str, tools: list[str]) -> list[Function]:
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
    calls = [as_call(value, marked, tools) for value in values]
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


def as_call(value: Any, marked: bool, tools: list[str]) -> Function | None:
    """Without a marker, JSON may be the answer. Only a call's exact shape will do."""
    if not isinstance(value, dict):
        return None
    rest = {key: value[key] for key in value if key not in ("type", "id", "index")}
    name = rest.pop("name", "") or rest.pop("tool", "") or rest.pop("function", "")
    key = next((key for key in ARGUMENTS if key in rest), "")
    invented = key == "arguments"  # The model is then told that there is no such tool.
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
