"""A server's counts of tokens. One that it did not give is None, and not zero."""

from collections.abc import Iterable
from typing import Any

Counts = dict[str, int | None]
NAMES = ("tokens_in", "tokens_cached", "tokens_out")  # The first includes the second.


def counts(usage: Any) -> Counts:
    """Each API has its own names for them, and so has DeepSeek."""
    sent, made = number(usage, "prompt_tokens"), number(usage, "completion_tokens")
    whole = number(usage, "total_tokens")
    if sent is not None and made is not None and whole is not None:
        made = max(made, whole - sent)  # Gemini counts its thinking only in the total.
    if sent is None and (sent := number(usage, "input_tokens")) is not None:
        # Messages leaves out of that count whatever went through the cache.
        sent += number(usage, "cache_read_input_tokens") or 0
        sent += number(usage, "cache_creation_input_tokens") or 0
    if made is None:
        made = number(usage, "output_tokens")
    return dict(zip(NAMES, (sent, cached(usage), made), strict=True))


def cached(usage: Any) -> int | None:
    if not isinstance(usage, dict):
        return None
    found = [
        number(usage, "prompt_cache_hit_tokens"),
        number(usage.get("prompt_tokens_details"), "cached_tokens"),
        number(usage.get("input_tokens_details"), "cached_tokens"),
        number(usage, "cache_read_input_tokens"),
    ]
    return next((count for count in found if count is not None), None)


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
    sent, read, made = (found[name] for name in NAMES)
    parts = [f"{sent:,} in"] if sent else []
    if sent and read is not None:
        parts[0] += f" ({read:,} cached)"
    return ", ".join([*parts, f"{made:,} out"] if made else parts)


def number(fields: Any, name: str) -> int | None:
    value = fields.get(name) if isinstance(fields, dict) else None
    return value if type(value) is int and value >= 0 else None
