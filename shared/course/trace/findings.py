"""A trace's answers, as tables. They are drawn, or written as JSON."""

from collections import Counter, defaultdict
from itertools import pairwise
from typing import Any

from shared.course.trace.context import Entry, tokens
from shared.course.trace.failures import has_failed
from shared.llm.usage import NAMES
from shared.text import count, one_line

Row = dict[str, Any]
PAUSE = 300  # seconds, which is as long as some providers keep a cache
MAX_WARNINGS = 5  # different ones in the summary. The JSON has them all.
UNEXPLAINED = "unknown: a changed prompt or tools, or expiry"
TITLES = {
    "context": "What filled the context (estimated tokens)",
    "turns": "Which turn cost most",
    "cache_breaks": "Where the cache broke",
    "compactions": "What each compaction kept (estimated tokens)",
    "failed_calls": "Calls that failed",
    "repeated_calls": "Calls that were repeated",
}


class Findings:
    def __init__(self, entries: list[Entry], damaged: list[int]) -> None:
        self.entries, self.damaged = entries, damaged
        self.requests: list[Row] = []
        self.calls: dict[int, tuple[str, str]] = {}  # by the line of the result
        self.asked: list[Entry] = entries[:1]  # what began each turn, from 0
        calls: dict[str, tuple[str, str]] = {}
        for entry in entries:
            calls |= entry.calls
            self.asked += [entry] * (entry.role == "user")
            if entry.role == "tool":
                self.calls[entry.line] = calls.get(entry.answers, ("unknown", ""))
            for usage in entry.usages:
                row: Row = {"line": entry.line, "turn": len(self.asked) - 1, **usage}
                row |= {"cost": entry.cost, "estimated": usage["tokens_in"] is None}
                if row["estimated"]:
                    row["tokens_in"] = entry.parent.context if entry.parent else 0
                if row["tokens_out"] is None:
                    row |= {"tokens_out": entry.size, "estimated": True}
                self.requests.append(row)
        self.tables = {name: getattr(self, name)() for name in TITLES}

    def as_json(self) -> Row:
        estimated = any(row["estimated"] for row in self.requests)
        more: Row = {"estimated": estimated, "damaged_lines": self.damaged}
        more["warnings"] = self.warnings()
        return sums(self.requests) | more | self.tables | {"requests": self.requests}

    def summary(self) -> list[str]:
        sent, cached, made, cost = sums(self.requests).values()
        share = (
            "unknown" if cached is None else f"{cached:,}, {cached / (sent or 1):.0%}"
        )
        size = f"{count(len(self.asked) - 1, 'turn')}, "
        size += count(len(self.requests), "request")
        said = [f"{size}: {sent:,} tokens in (cached: {share}), {made:,} out."]
        if cost is not None:
            said.append(f"The file records a cost of ${cost:,.2f}.")
        if guessed := sum(row["estimated"] for row in self.requests):
            said.append(
                f"The counts of {count(guessed, 'request')} are estimates, which leave "
                "out any system prompt and tools that the file does not hold."
            )
        if self.damaged:
            lines = one_line(", ".join(map(str, self.damaged)), 200)
            said.append(f"Damaged lines were skipped: {lines}.")
        warnings = self.warnings()
        for row in warnings[:MAX_WARNINGS]:
            where = "line" if len(row["lines"]) == 1 else "lines"
            lines = one_line(", ".join(map(str, row["lines"])), 40)
            said.append(f"Warning, {where} {lines}: {row['warning']}.")
        if len(warnings) > MAX_WARNINGS:
            said.append(f"There are {len(warnings)} warnings, and --json has them all.")
        return said

    def warnings(self) -> list[Row]:
        """Each thing that we did not understand, with the lines that have it."""
        lines = defaultdict(list)
        for entry in self.entries:
            for warning in dict.fromkeys(entry.warnings):
                lines[warning].append(entry.line)
        return [{"warning": text, "lines": where} for text, where in lines.items()]

    def sources(self, entries: list[Entry]) -> Counter[str]:
        found: Counter[str] = Counter()
        for entry in entries:
            if entry.declared:
                found.update(entry.declared.sizes())
            elif entry.role == "tool":
                found[f"{self.calls[entry.line][0]} results"] += tokens(entry.text)
            else:
                found[f"{entry.role} text"] += tokens(entry.text)
            for name, arguments in entry.calls.values():
                found[f"{name} arguments"] += tokens(arguments)
        return +found

    def context(self) -> list[Row]:
        peak = max(self.entries, key=lambda entry: entry.context)
        fullest = self.sources(peak.view()) + Counter(peak.prompt.sizes())
        # `|` takes the larger count, for a prompt that only a compaction holds.
        whole = self.sources(self.entries) | fullest
        shares = {name: round(100 * n / whole.total()) for name, n in whole.items()}
        return [
            {
                "source": name,
                "in_all": n,
                "percent": shares[name],
                "at_fullest": fullest[name],
            }
            for name, n in whole.most_common()
        ]

    def turns(self) -> list[Row]:
        grouped = defaultdict[int, list[Row]](
            list, {n: [] for n in range(1, len(self.asked))}
        )
        for row in self.requests:
            grouped[row["turn"]].append(row)
        rows = [
            {"line": self.asked[n].line, "turn": n, "requests": len(own), **sums(own)}
            | {"asked": one_line(self.asked[n].text[:500], 100)}
            for n, own in grouped.items()
        ]
        return sorted(rows, key=lambda r: (-(r["cost"] or 0), -r["tokens_in"]))

    def cache_breaks(self) -> list[Row]:
        """A request should find all of the one before it in the cache."""
        place = {entry.line: index for index, entry in enumerate(self.entries)}
        replies = [r for r in self.requests if r["tokens_in"] and not r["estimated"]]
        replies = [
            r for r in replies if self.entries[place[r["line"]]].role == "assistant"
        ]
        rows = []
        for last, this in pairwise(replies):
            shared, cached = (
                min(last["tokens_in"], this["tokens_in"]),
                this["tokens_cached"],
            )
            if cached is not None and shared - cached > max(shared // 10, 128):
                between = self.entries[place[last["line"]] : place[this["line"]] + 1]
                row = {
                    "line": this["line"],
                    "turn": this["turn"],
                    "lost": shared - cached,
                }
                rows.append(row | {"after": cause(between)})
        return sorted(rows, key=lambda row: -row["lost"])

    def compactions(self) -> list[Row]:
        return [
            {"line": e.line, "before": e.parent.context, "after": e.context}
            | {"messages_kept": len(e.view()) - 1, "summary": one_line(e.text, 100)}
            for e in self.entries
            if e.role == "summary" and e.parent
        ]

    def failed_calls(self) -> list[Row]:
        return [
            {"line": e.line, "tool": self.calls[e.line][0]}
            | {"result": one_line(e.text[:500], 100)}
            for e in self.entries
            if e.role == "tool" and has_failed(e, *self.calls[e.line])
        ]

    def repeated_calls(self) -> list[Row]:
        first = {call: line for line, call in reversed(self.calls.items())}
        return [
            {"line": first[call], "times": times, "call": one_line(" ".join(call), 100)}
            for call, times in Counter(self.calls.values()).most_common()
            if times > 1
        ]


def sums(requests: list[Row]) -> Row:
    """Of what is known. If nothing is, then neither is the sum."""
    found: Row = {}
    for name in [*NAMES, "cost"]:
        known = [row[name] for row in requests if row[name] is not None]
        is_unknown = not known and name in ("tokens_cached", "cost")
        found[name] = None if is_unknown else round(sum(known), 6)
    return found


def cause(between: list[Entry]) -> str:
    """What the file shows between two replies that could have cost the cache."""
    found = [entry.change for entry in between if entry.change]
    found += ["a branch" for a, b in pairwise(between) if b.parent is not a]
    if between[0].model != between[-1].model:
        found.append("a new model")
    times = [entry.seconds for entry in between if entry.usages and entry.seconds]
    pause = max((later - earlier for earlier, later in pairwise(times)), default=0)
    if pause >= PAUSE:
        found.append(f"a pause of {pause // 60} minutes")
    return ", ".join(dict.fromkeys(found)) or UNEXPLAINED
