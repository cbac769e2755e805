"""The lines that stage 5 writes, and those of an agent grown from `minimal.py`.
A learner may invent any shape, so whatever we do not understand gets a warning."""

from dataclasses import replace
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
from shared.llm.messages import FIELDS, NEVER_SENT
from shared.llm.usage import number
from shared.sessions.records import checked_compaction

COUNTS = ("cut", "replaces")  # two names for how many messages a summary replaces
ROLES = ("system", "user", "assistant", "tool")
# Servers and learners add these, and none of them changes what is in view.
LABELS = {"id", "name", "model", "time", "timestamp", "finish_reason", "extra_content"}
KNOWN = {"role", *FIELDS, *NEVER_SENT, *LABELS}

NO_COUNT = 'a summary needs its text and a "cut" of 1 or more, so it replaces nothing'
TOO_MANY = "the summary replaces more messages than there are, so none is kept"
SYSTEM = "the summary's count is taken to leave out the system messages"
MIXED = "this summary is counted, although stage 5 would not use it"


def fill(entry: Entry, data: Any) -> None:
    if isinstance(data.get("message"), dict) and "role" not in data:
        data = data | data["message"]  # A learner may wrap each message.
        del data["message"]
    kind = data.get("type")
    if kind == "session":
        read_header(entry, data)
    elif kind == "aside":  # A recording has this for a request such as a summary's.
        read_usage(entry, [data["usage"]])
    elif count := replaced_by(data):
        read_summary(entry, data, count)
    elif kind == "compaction" and "request" in data:
        read_compaction(entry, checked_compaction(data))
    elif data.get("role") in ROLES:
        read_message(entry, data)
    elif kind in ("summary", "compaction") or data.keys() & {"summary", *COUNTS}:
        entry.warnings.append(NO_COUNT)
    elif "role" in data:
        skip(entry, "role", data["role"])
    else:
        skip(entry, "type", data["type"])  # With no type either, it is damaged.


def read_header(entry: Entry, data: Any) -> None:
    entry.change, entry.by_stage_5 = "the start", True
    if data.get("version", 1) != 1:
        entry.warnings.append(f"the version {quoted(data['version'])} is read as 1")


def read_message(entry: Entry, data: Any) -> None:
    read_content(entry, data)
    if data["role"] == "system":  # It is never summarised.
        entry.role, entry.declared = "system", Prompt([entry.text])
        entry.prompt = replace(entry.prompt, texts=[*entry.prompt.texts, entry.text])
    else:
        entry.is_sent = True
        if not data.get("copy") and not data.get("note"):  # Neither begins a turn.
            entry.role = data["role"]
    entry.answers = str(data.get("tool_call_id"))
    if not data.get("copy"):
        read_usage(entry, data.get("usage"))
    is_plain = data.get("type") in ("message", data["role"])
    warn_of_fields(entry, data, KNOWN | {"type"} if is_plain else KNOWN)


def read_compaction(entry: Entry, data: Any) -> None:
    """Stage 5 says how many messages it keeps. Its branch is a compaction too."""
    if "branch" in data:
        entry.change = "a branch"
    else:
        entry.role, entry.change = "summary", "a compaction"
    entry.text = joined([data["summary"], data["request"]])
    recent = [each for each in entry.view() if each.kept is None]
    entry.kept = recent[-data["keep"] :] if data["keep"] else []
    entry.is_sent = True
    read_usage(entry, data.get("usage"))


def replaced_by(data: Any) -> int:
    """How many messages a learner's summary replaces, or 0 if the line is not one."""
    if data.get("role") == "tool" or not summary_in(data):
        return 0
    return number(data, "cut") or number(data, "replaces") or 0


def summary_in(data: Any) -> str:
    for name in ("content", "summary"):
        if data.get(name) and isinstance(data[name], str):
            return str(data[name])
    return ""


def read_summary(entry: Entry, data: Any, count: int) -> None:
    """An earlier summary is the first of the messages that this one replaces."""
    before = entry.view()
    entry.role, entry.change, entry.text = "summary", "a compaction", summary_in(data)
    entry.kept, entry.is_sent = before[count:], True
    read_usage(entry, data.get("usage"))
    if count > len(before):
        entry.warnings.append(TOO_MANY)
    if entry.prompt.texts:
        entry.warnings.append(SYSTEM)
    if entry.by_stage_5:
        entry.warnings.append(MIXED)
    used = {name for name in COUNTS if data.get(name) == count}
    warn_of_fields(entry, data, {*KNOWN, *used, "type", "summary"})
