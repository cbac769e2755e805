"""Our events, in the protocol's words. An editor renders text as Markdown, so all
but the model's own reply goes in a code block, where it stays text."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shared.files.diffs import Diff
from shared.schema import Json
from shared.text import exact, one_line
from shared.ui.base import Event
from shared.ui.drawing import COMMANDS, plain, rows_for
from shared.ui.tool_calls import parsed

from ...results import UNKNOWN
from ...tools import inside

KINDS = {"read_file": "read", "list_dir": "read", "search": "search"}
KINDS |= {"write_file": "edit", "edit_file": "edit", "bash": "execute"}
KINDS |= {"change_file": "edit"}
STOPPED = "The turn ended before this call did."


def chunk(kind: str, text: str) -> Json:
    return {"sessionUpdate": f"{kind}_chunk", "content": {"type": "text", "text": text}}


def commands(names: list[str]) -> Json:
    offered = [{"name": n[1:], "description": COMMANDS.get(n, "")} for n in names]
    return {"sessionUpdate": "available_commands_update", "availableCommands": offered}


def drawn(event: Event) -> str:
    return "\n".join(map(plain, rows_for(event, 80)))


def aside(event: Event) -> Iterator[Json]:
    """What the protocol has no word for is shown as the terminal would show it."""
    if event["type"] != "change" and (text := drawn(event)):
        yield chunk("agent_message", f"\n\n{fenced(text)}\n\n")


def fenced(text: str) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    fence = "`" * max(longest + 1, 3)
    return f"{fence}\n{text}\n{fence}"


def quoted(text: str) -> list[Json]:
    return [{"type": "content", "content": {"type": "text", "text": fenced(text)}}]


@dataclass
class Call:
    id: str  # Ours is unique in the session, and the model's may not be.
    model_id: str
    path: Path | None
    change: Diff | None = None

    def update(self, **fields: Any) -> Json:
        return {"sessionUpdate": "tool_call_update", "toolCallId": self.id, **fields}

    def showing(self, preview: object) -> list[Json]:
        """The editor draws a diff itself, from the file's text before and after."""
        if not (isinstance(preview, Diff) and self.path):
            return quoted(exact(str(preview)))
        diff = {"type": "diff", "path": str(self.path)}
        for name, data in [("oldText", preview.before), ("newText", preview.after)]:
            if data is not None:
                diff[name] = data.decode(errors="backslashreplace")
        return [diff]


class Calls:
    """The calls that have no result yet. A subagent's come after its parent's."""

    def __init__(self, workspace: Path) -> None:
        self.workspace, self.ids = workspace, map(str, itertools.count(1))
        self.open: list[Call] = []

    def begin(self, event: Event) -> Json:
        name, given = event["name"], parsed(event["arguments"]) or {}
        call = Call(next(self.ids), event["id"], None)
        with suppress(KeyError, TypeError, ValueError, OSError, RuntimeError):
            call.path = inside(self.workspace, given["path"])
        self.open.append(call)
        subject = given.get("path") or given.get("command") or ""
        return call.update(
            sessionUpdate="tool_call",
            title=one_line(f"{name} {subject}", 100),
            kind=KINDS.get(name, "other"),
            status="pending",
            rawInput=given,
            locations=[{"path": str(call.path)}] if call.path else [],
        )

    def question(self, title: str, preview: object) -> Json:
        """A question about a summary's cost has no call, so it stands alone."""
        call = self.open[-1] if self.open else Call(next(self.ids), "", None)
        if not isinstance(preview, Diff) and not title.endswith(str(preview)):
            title = f"{title} {preview}"
        asked = {"title": one_line(exact(title), 100), "content": call.showing(preview)}
        return {"toolCallId": call.id, **asked}

    def running(self, preview: object) -> Iterator[Json]:
        for call in self.open[-1:]:
            call.change = preview if isinstance(preview, Diff) else None
            yield call.update(status="in_progress")

    def output(self, text: str) -> Iterator[Json]:
        for call in self.open[-1:]:
            yield call.update(content=quoted(text))

    def end(self, event: Event) -> Json:
        call = [call for call in self.open if call.model_id == event["id"]][-1]
        self.open.remove(call)
        if event["text"].startswith("error:"):
            return call.update(status="failed", content=quoted(event["text"]))
        shown = call.showing(call.change) if call.change else quoted(event["text"])
        return call.update(status="completed", content=shown)

    def abandon(self, why: str = STOPPED) -> Iterator[Json]:
        while self.open:
            yield self.open.pop().update(status="failed", content=quoted(why))


def replay(history: Sequence[Mapping[str, Any]], calls: Calls) -> Iterator[Json]:
    """A saved conversation, told again. The file keeps no diffs, only results."""
    for entry in history:
        role = None if entry.get("copy") else entry.get("role")  # A branch has copies.
        if role == "tool":
            if any(call.model_id == entry["tool_call_id"] for call in calls.open):
                yield calls.end({"id": entry["tool_call_id"], "text": entry["content"]})
            continue
        yield from calls.abandon(UNKNOWN)
        if role == "user":
            yield chunk("user_message", entry["content"])
        elif role == "assistant":
            if thought := entry.get("reasoning_content") or entry.get("reasoning"):
                yield chunk("agent_thought", thought)
            if entry["content"]:
                yield chunk("agent_message", entry["content"])
            for made in entry.get("tool_calls", []):
                yield calls.begin({"id": made["id"], **made["function"]})
    yield from calls.abandon(UNKNOWN)
