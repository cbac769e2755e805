"""Reads a session of ours, of a minimal agent's or of pi's into one shape."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from shared.errors import UsageError
from shared.files.excerpts import size_of
from shared.llm.usage import Counts, counts, number

ROLES = {"user": "user", "assistant": "assistant", "tool": "tool", "toolResult": "tool"}
CHANGES = {"model_change": "a new model", "thinking_level_change": "a new setting"}
NO_SESSION = "This is not a session: it needs a message on each line, as UTF-8 JSON."


@dataclass(eq=False)
class Entry:
    line: int
    parent: "Entry | None"  # In pi's tree, that need not be the line before.
    role: str = "other"  # or user, assistant, tool, summary
    text: str = ""
    calls: dict[str, tuple[str, str]] = field(default_factory=dict)  # name, arguments
    answers: str = ""  # a call's id
    failed: bool = False
    usages: list[Counts] = field(default_factory=list)  # one for each request
    cost: float | None = None
    seconds: int | None = None
    change: str = ""  # why the next request may begin differently
    kept: "list[Entry] | None" = None  # what stays in view, if this replaces the rest
    size: int = 0  # These two are estimates, in tokens.
    context: int = 0  # of all that is in view, up to and with this entry

    def view(self) -> list["Entry"]:
        """What the model would be sent after this entry."""
        found, entry = [], self
        while entry.kept is None and entry.parent:
            found.append(entry)
            entry = entry.parent
        return [
            each for each in [entry, *(entry.kept or []), *found[::-1]] if each.size
        ]


def tokens(text: str) -> int:
    return -(-size_of(text) // 4)


def read(lines: Iterable[bytes]) -> tuple[list[Entry], list[int]]:
    """The entries, and the numbers of the lines that are damaged."""
    entries: list[Entry] = []
    damaged: list[int] = []
    known: dict[object, Entry | None] = {None: None}  # by pi's id, and by position
    for place, line in enumerate(lines, 1):
        entry = Entry(place, entries[-1] if entries else None)
        try:
            if line.strip():
                data = json.loads(line.decode("utf-8-sig"))
                entry.parent = known.get(data.get("parentId", ""), entry.parent)
                fill(entry, data, known)
                known[len(entries)] = known[data.get("id") or len(entries)] = entry
                entries.append(entry)
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
            damaged.append(place)
        if len(damaged) > 20 and not entries:
            break
    if not any(entry.role != "other" or entry.change for entry in entries):
        raise UsageError(NO_SESSION)
    return entries, damaged


def fill(entry: Entry, data: Any, known: dict[object, Entry | None]) -> None:
    kind = data.get("type", "")
    message = data["message"] if kind == "message" else data
    if not kind and "role" not in data and "summary" not in data:
        raise ValueError
    entry.change = CHANGES.get(kind, "the start" if kind == "session" else "")
    read_message(entry, message)
    before = entry.parent
    if kind == "compaction" or (not kind and data.keys() & {"cut", "replaces"}):
        is_branch = "branch" in data
        entry.role = "other" if is_branch else "summary"
        entry.change = "a branch" if is_branch else "a compaction"
        entry.kept, before = kept(entry, data, known), None
    entry.size = tokens(entry.text) + sum(tokens(c[1]) for c in entry.calls.values())
    entry.size += entry.role != "other"
    earlier = before.context if before else sum(e.size for e in entry.kept or [])
    entry.context = earlier + entry.size


def read_message(entry: Entry, message: Any) -> None:
    if not message.get("copy") and not message.get("note"):
        entry.role = ROLES.get(message.get("role"), "other")
    content = message.get("content") or []
    blocks = [{"text": content}] if isinstance(content, str) else content
    texts = [message.get(name) for name in ("reasoning_content", "reasoning")]
    texts += [block.get("text") or block.get("thinking") for block in blocks]
    if not message.get("excludeFromContext"):
        texts += map(message.get, ["summary", "request", "command", "output"])
    entry.text = "\n\n".join(filter(None, texts))
    for call in message.get("tool_calls") or [b for b in blocks if "arguments" in b]:
        made = call.get("function", call)
        given = made["arguments"]
        text = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False)
        )
        entry.calls[str(call["id"])] = str(made["name"]), text
    entry.answers = str(message.get("tool_call_id") or message.get("toolCallId"))
    last = entry.text.rpartition("\n[exit status ")
    is_error = entry.text[:6].lower() == "error:" or (last[1] and last[2][:1] != "0")
    entry.failed = entry.role == "tool" and bool(message.get("isError", is_error))
    if milliseconds := number(message, "timestamp"):
        entry.seconds = milliseconds // 1000
    if not message.get("copy"):
        read_usage(entry, message.get("usage"))


def read_usage(entry: Entry, usage: Any) -> None:
    if isinstance(usage, dict) and "input" in usage:  # pi leaves the cache out of that.
        new, read, written = (
            number(usage, n) for n in ("input", "cacheRead", "cacheWrite")
        )
        cost = (usage.get("cost") or {}).get("total")
        entry.cost = cost if isinstance(cost, int | float) and 0 <= cost < 1e9 else None
        usage = {
            "prompt_tokens": (new or 0) + (read or 0) + (written or 0),
            "prompt_cache_hit_tokens": read,
            "completion_tokens": usage.get("output"),
        }
    if usage or entry.role == "assistant":
        entry.usages = list(map(counts, usage if isinstance(usage, list) else [usage]))


def kept(entry: Entry, data: Any, known: dict[object, Entry | None]) -> list[Entry]:
    view = entry.parent.view() if entry.parent else []
    if "retainedTail" in data or "keep" in data:
        count = len(data["retainedTail"]) if "retainedTail" in data else data["keep"]
        return [each for each in view if each.kept is None][-count:] if count else []
    if "type" not in data:  # A minimal agent says how many it replaces.
        return view[data.get("cut", data.get("replaces")) :]
    first = known.get(data.get("firstKeptEntryId", data.get("firstKeptEntryIndex")))
    return [e for e in view if first and e.line >= first.line and e.kept is None]
