"""A server's counts of tokens. One that it did not give is None, and not zero."""

from collections.abc import Iterable
from typing import Any

Counts = dict[str, int | None]
NAMES = ("tokens_in", "tokens_cached", "tokens_out")  # The first includes the second.


def counts(usage: Any) -> Counts:
    """DeepSeek has one name for the tokens read from its cache, and OpenAI another."""
    cached = number(usage, "prompt_cache_hit_tokens")
    if cached is None and isinstance(usage, dict):
        cached = number(usage.get("prompt_tokens_details"), "cached_tokens")
    found = number(usage, "prompt_tokens"), cached, number(usage, "completion_tokens")
    return dict(zip(NAMES, found, strict=True))


def total(usages: Iterable[Any]) -> Counts:
    """A sum is unknown if any part of it is."""
    sums: Counts = dict.fromkeys(NAMES, 0)
    for usage in usages:
        for name, count in counts(usage).items():
            before = sums[name]
            sums[name] = None if before is None or count is None else before + count
    return sums


def in_words(found: Counts) -> str:
    """Empty if the server counted nothing."""
    sent, cached, made = (found[name] for name in NAMES)
    parts = [f"{sent:,} in"] if sent else []
    if sent and cached is not None:
        parts[0] += f" ({cached:,} cached)"
    return ", ".join([*parts, f"{made:,} out"] if made else parts)


def number(fields: Any, name: str) -> int | None:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if type(value) is int and value >= 0 else None
