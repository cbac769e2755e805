"""The lines that pi writes, in versions 1 to 3 of its format. They make a tree, and
the context at any line comes from the path that leads back from it to a root."""

import json
from datetime import datetime
from typing import Any

from shared.course.trace.context import Entry, Prompt
from shared.course.trace.messages import (
    joined,
    quoted,
    read_content,
    read_usage,
    skip,
    warn_of_fields,
)
from shared.llm.usage import number

ROLES = {"user": "user", "assistant": "assistant", "toolResult": "tool"}
SETTINGS = {"model_change": "a new model", "thinking_level_change": "a new setting"}
UNSENT = ("custom", "label", "session_info")
CUTS = {"firstKeptEntryId", "firstKeptEntryIndex", "retainedTail"}

NO_PARENT = "its parent is missing, so the context starts again here, as it does in pi"
NO_FIRST = "the first entry to keep is not on this branch, so none is kept"
NO_TARGET = "the message to edit is missing, so nothing is changed"


def is_pis(data: Any) -> bool:
    """A learner may use one of pi's types too, so we look at the fields as well."""
    kind = data.get("type")
    if "role" in data or data.keys() & {"cut", "replaces"}:
        return False
    if kind and "parentId" in data:
        return True
    if kind == "session":
        return "id" in data
    if kind == "message":
        return is_pis_message(data["message"])
    if kind == "compaction":
        return bool(data.keys() & CUTS)
    return kind in SETTINGS


def is_pis_message(message: Any) -> bool:
    """In version 1 a message has no parent, and a learner's may be wrapped as it is."""
    if message.keys() & {"cut", "replaces", "tool_calls", "tool_call_id"}:
        return False
    has_blocks = isinstance(message.get("content"), list)
    return has_blocks or number(message, "timestamp") is not None


class Tree:
    """The entries so far. A later one names them by id or, in version 1, by place."""

    def __init__(self) -> None:
        self.by_id: dict[str, Entry] = {}
        self.in_order: list[Entry] = []

    def fill(self, entry: Entry, data: Any) -> None:
        if "parentId" in data:
            entry.follow(self.by_id.get(data["parentId"]))
            if data["parentId"] and not entry.parent:
                entry.warnings.append(NO_PARENT)
        # If the line proves to be damaged, an empty entry holds its place in the tree.
        blank = Entry(entry.line, None)
        blank.follow(entry.parent)
        blank.measure()
        name = str(data.get("id"))
        self.by_id[name] = blank
        self.in_order.append(blank)
        self.read(entry, data)
        self.by_id[name] = self.in_order[-1] = entry

    def read(self, entry: Entry, data: Any) -> None:
        kind = data["type"]
        if kind == "session":
            read_header(entry, data)
        elif kind == "message":
            read_message(entry, data["message"])
        elif kind == "custom_message":
            read_message(entry, data | {"role": "custom"})
        elif kind == "branch_summary":
            read_message(entry, data | {"role": "branchSummary"})
        elif kind == "compaction":
            self.read_compaction(entry, data)
        elif kind == "context_edit":
            self.read_edit(entry, data)
        elif kind == "usage":
            read_side_request(entry, data)
        elif kind in SETTINGS:
            entry.change = SETTINGS[kind]
        elif kind not in UNSENT:
            skip(entry, "type", kind)

    def read_compaction(self, entry: Entry, data: Any) -> None:
        """Its own copy of the prompt takes the place of every system message."""
        entry.role, entry.change = "summary", "a compaction"
        entry.text = joined([data["summary"]])
        # An older summary in the range that is kept is not sent again.
        entry.kept = [each for each in self.kept(entry, data) if each.kept is None]
        entry.prompt = patched(Prompt(), data.get("systemMessage") or {})
        entry.is_sent = True
        read_usage(entry, data.get("usage"))

    def kept(self, entry: Entry, data: Any) -> list[Entry]:
        if "retainedTail" in data:
            count = len(data["retainedTail"])
            return entry.view()[-count:] if count else []
        place = number(data, "firstKeptEntryIndex")
        if place is not None and place < len(self.in_order):
            first: Entry | None = self.in_order[place]
        else:
            first = self.by_id.get(data.get("firstKeptEntryId"))
        path = []
        for each in entry.back_to_root():
            path.append(each)
            if first and each.line == first.line:
                return path[1:][::-1]  # It names itself to keep nothing.
        entry.warnings.append(NO_FIRST)
        return []

    def read_edit(self, entry: Entry, data: Any) -> None:
        entry.change = "a context edit"
        entry.target = self.by_id.get(data["targetId"])
        if not entry.target:
            entry.warnings.append(NO_TARGET)
        if data["replacement"] is not None:
            entry.role = "replacement"
            read_content(entry, {"content": data["replacement"]["content"]})


def read_header(entry: Entry, data: Any) -> None:
    entry.change = "the start"
    if data.get("version", 1) not in (1, 2, 3):
        entry.warnings.append(f"the version {quoted(data['version'])} is read as 3")


def read_message(entry: Entry, message: Any) -> None:
    role = message["role"]
    if role in ROLES:
        read_content(entry, message)
        entry.role = ROLES[role]
        # pi keeps a reply that failed or was stopped, and never sends it back.
        entry.is_sent = message.get("stopReason") not in ("error", "aborted")
    elif role in ("custom", "hookMessage"):  # from an extension
        read_content(entry, message)
        entry.is_sent = True
    elif role in ("branchSummary", "compactionSummary"):
        entry.text = joined([message["summary"]])
        entry.is_sent = bool(entry.text)
    elif role == "bashExecution":  # a command that the user ran
        if not message.get("excludeFromContext"):
            entry.text = joined([message["command"], message.get("output")])
            entry.is_sent = True
    elif role == "system":
        read_system(entry, message)
    else:
        skip(entry, "role", role)
    if role == "user":  # It may be a learner's summary, in a file made like pi's.
        warn_of_fields(entry, message, {"role", "content", "timestamp"})
    entry.answers = str(message.get("toolCallId"))
    entry.is_error = bool(message.get("isError"))
    entry.model = str(message.get("model") or "")
    if milliseconds := number(message, "timestamp"):
        entry.seconds = milliseconds // 1000
    read_usage(entry, message.get("usage"))


def read_system(entry: Entry, message: Any) -> None:
    entry.role, entry.change = "system", "a changed prompt or tools"
    entry.prompt = patched(entry.prompt, message)
    entry.declared = own = patched(Prompt(), message)
    entry.text = joined([*own.texts, *own.sections.values(), *own.tools.values()])


def patched(before: Prompt, message: Any) -> Prompt:
    """A system message adds text, and sets or removes sections and tools by name."""
    content = message.get("content") or ""
    if isinstance(content, list):
        content = joined(block["text"] for block in content)
    after = Prompt([*before.texts, joined([content])], {}, dict(before.tools))
    for name, text in (before.sections | (message.get("sections") or {})).items():
        if text is not None:
            after.sections[name] = joined([text])
    for tool in message.get("toolsRemoved") or []:
        after.tools.pop(tool["name"], None)
    for tool in message.get("toolsAdded") or []:
        after.tools[tool["name"]] = json.dumps(tool, ensure_ascii=False)
    return after


def read_side_request(entry: Entry, data: Any) -> None:
    """It is paid for and adds no message. One kind keeps the cache from expiring."""
    read_usage(entry, data["usage"])
    if data.get("kind") == "cache_warm" and "timestamp" in data:
        entry.seconds = int(datetime.fromisoformat(data["timestamp"]).timestamp())
