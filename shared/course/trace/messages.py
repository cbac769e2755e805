"""What a message holds, in our words for it or in pi's: text, calls and counts."""

import json
from collections.abc import Iterable
from typing import Any

from shared.course.trace.context import Entry
from shared.llm.usage import counts, number
from shared.text import one_line


def read_content(entry: Entry, message: Any) -> None:
    content = message.get("content")
    if not isinstance(content, list):
        content = [{"type": "text", "text": content}]
    texts = [message.get("reasoning_content"), message.get("reasoning")]
    for part in (message.get("native") or {}).get("parts", []):
        texts.append(part["kept"].get("thinking"))
    for block in content:
        kind = block.get("type")
        if kind in ("text", "thinking"):
            texts.append(block[kind])
        elif kind == "toolCall":
            add_call(entry, block["id"], block)
        else:
            entry.warnings.append(f"content of the type {quoted(kind)} is not counted")
    entry.text = joined(texts)
    for call in message.get("tool_calls") or []:
        add_call(entry, call["id"], call.get("function", call))


def add_call(entry: Entry, call_id: object, function: Any) -> None:
    arguments = function["arguments"]
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False)
    entry.calls[str(call_id)] = str(function["name"]), arguments


def read_usage(entry: Entry, usage: Any) -> None:
    """A reply stands for a request even if the server counted nothing."""
    if not usage and entry.role != "assistant":
        return
    if isinstance(usage, dict) and "input" in usage:
        entry.cost = cost_in(usage)
        usage = from_pis_names(usage)
    for each in usage if usage and isinstance(usage, list) else [usage]:
        entry.usages.append(counts(each))
        if each and entry.usages[-1]["tokens_in"] is None:
            entry.warnings.append("the usage is not understood, so it is estimated")


def from_pis_names(usage: Any) -> dict[str, int | None]:
    """pi leaves the cache out of `input`, and our count includes it."""
    new, cached = number(usage, "input"), number(usage, "cacheRead")
    cache = (cached or 0) + (number(usage, "cacheWrite") or 0)
    return {
        "prompt_tokens": None if new is None else new + cache,
        "prompt_cache_hit_tokens": cached,
        "completion_tokens": number(usage, "output"),
    }


def cost_in(usage: Any) -> float | None:
    cost = (usage.get("cost") or {}).get("total")
    return cost if isinstance(cost, int | float) and 0 <= cost < 1e9 else None


def joined(texts: Iterable[Any]) -> str:
    """A TypeError if one of them is neither text nor empty."""
    return "\n\n".join(filter(None, texts))


def quoted(value: object) -> str:
    """A name from the file, made fit to stand in a warning."""
    return f'"{one_line(str(value), 40)}"'


def skip(entry: Entry, field: str, value: object) -> None:
    entry.warnings.append(f"the {field} {quoted(value)} is unknown, so it is skipped")


def warn_of_fields(entry: Entry, message: Any, known: set[str]) -> None:
    """Any other field could be a learner's own way to say what was replaced."""
    for name, value in message.items():
        if value and name not in known:
            entry.warnings.append(f"the field {quoted(name)} is not understood")
