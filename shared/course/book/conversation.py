"""Messages as rows that open to show all that they hold, and a session file of them."""

import json
from collections.abc import Mapping, Sequence
from html import escape
from typing import Any

from shared.sessions.records import parse
from shared.text import count, visible
from shared.ui.drawing import message_row
from shared.ui.tool_calls import parsed

SHORT_RESULT = 12  # lines. In a session, a longer result starts out folded.


def conversation(session: str) -> str:
    rows = ""
    for number, line in enumerate(session.encode().splitlines(), 1):
        try:
            entry = parse(line)
        except ValueError as error:
            rows += f"<li>Line {number} is skipped, because {escape(str(error))}.</li>"
            continue
        if entry:
            is_result = entry.get("role") == "tool"
            is_long = is_result and entry["content"].count("\n") > SHORT_RESULT
            rows += message(entry, is_open=not is_long)
    return f'<ol class="messages session">{rows}</ol>'


def message(entry: Mapping[str, Any], state: str = "", is_open: bool = False) -> str:
    _, (role, _), (start, _) = message_row("", entry, 100)
    body = part("Reasoning", entry.get("reasoning_content") or entry.get("reasoning"))
    body += part("", entry.get("content") or entry.get("summary"))
    body += part("The request, word for word", entry.get("request"))
    for call in entry.get("tool_calls") or []:
        function = call["function"]
        body += part(f"Calls {function['name']}", arguments(function["arguments"]))
    return row(role.strip(), start, body, state, is_open)


def arguments(text: str) -> str:
    """One to a line, with a text's own line breaks, so that code can be read."""
    lines = []
    for name, value in (parsed(text) or {}).items():
        shown = value if isinstance(value, str) else json.dumps(value)
        lines.append(f"{name}:\n{shown}" if "\n" in shown else f"{name}: {shown}")
    return "\n".join(lines) or text


def tools(schemas: Sequence[Mapping[str, Any]], state: str = "") -> str:
    """The tools that a request offers, as one row."""
    functions = [schema["function"] for schema in schemas]
    names = ", ".join(function["name"] for function in functions)
    body = ""
    for function in functions:
        parameters = json.dumps(function["parameters"], ensure_ascii=False)
        body += part(function["name"], f"{function['description']}\n{parameters}")
    return row("tools", f"{count(len(functions), 'tool')}: {names}", body, state, False)


def row(role: str, start: str, body: str, state: str, is_open: bool) -> str:
    return (
        f'<li class="{escape(role)} {state}"><details{" open" * is_open}><summary>'
        f"<b>{escape(role)}</b> <span>{escape(start)}</span></summary>"
        f"{body}</details></li>"
    )


def part(label: str, text: str | None) -> str:
    heading = label and f"<i>{escape(visible(label))}</i>\n"
    return f"<p>{heading}{escape(visible(text.strip(chr(10))))}</p>" if text else ""
