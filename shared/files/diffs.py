"""Unified diffs, for changes to files and for `pinocchio diff`."""

import io
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

CONTEXT = 3
# difflib's time can grow with the cube of its input, so it is given short pieces only.
WINDOW = 40
MAX_DEPTH = 4
Run = tuple[int, int, int]  # old index, new index, length


@dataclass(eq=False)
class Diff:
    """A change to a file. No work is done until somebody looks at it."""

    before: bytes | None = field(repr=False)  # None: there was no file
    after: bytes = field(repr=False)

    def __str__(self) -> str:
        diff = "".join(hunks(*self.compared))
        return diff or ("(a new, empty file)" if self.before is None else "(no change)")

    def size(self) -> tuple[int, int]:
        """How many lines are added, and how many removed."""
        old, new, runs = self.compared
        kept = sum(length for _, _, length in runs)
        return len(new) - kept, len(old) - kept

    @cached_property
    def compared(self) -> tuple[list[str], list[str], list[Run]]:
        old, new = (
            lines_of(data.decode(errors="backslashreplace"))
            for data in (self.before or b"", self.after)
        )
        return old, new, matching(old, new)


def preview(before: bytes | None, after: bytes) -> str:
    """A change to a file, as a person is shown it."""
    return str(Diff(before, after))


def unified(before: str, after: str) -> str:
    """The hunks that turn one text into the other, without file headers."""
    old, new = lines_of(before), lines_of(after)
    return "".join(hunks(old, new, matching(old, new)))


def lines_of(text: str, newline: str | None = "\n") -> list[str]:
    """Split as a file is read. `str.splitlines` also splits at U+2028 and others."""
    return io.StringIO(text, newline).readlines()


def hunks(old: list[str], new: list[str], runs: list[Run]) -> Iterator[str]:
    groups: list[list[tuple[range, range]]] = []
    for gone, come in gaps(runs, range(len(old)), range(len(new))):
        if not groups or gone.start - groups[-1][-1][0].stop > 2 * CONTEXT:
            groups.append([])
        groups[-1].append((gone, come))
    for group in groups:
        first, last = group[0], group[-1]
        above, below = (
            min(first[0].start, CONTEXT),
            min(len(old) - last[0].stop, CONTEXT),
        )
        left = span(first[0].start - above, last[0].stop + below)
        right = span(first[1].start - above, last[1].stop + below)
        yield f"@@ -{left} +{right} @@\n"
        at = first[0].start - above
        for gone, come in group:
            yield from marked(" ", old[at : gone.start])
            yield from marked("-", old[gone.start : gone.stop])
            yield from marked("+", new[come.start : come.stop])
            at = gone.stop
        yield from marked(" ", old[at : at + below])


def marked(mark: str, lines: list[str]) -> Iterator[str]:
    unended = "\n\\ No newline at end of file\n"
    return (mark + line + ("" if line.endswith("\n") else unended) for line in lines)


def span(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"


def gaps(runs: list[Run], old: range, new: range) -> Iterator[tuple[range, range]]:
    """The stretches of each side that lie between the runs."""
    i, j = old.start, new.start
    for a, b, length in [*runs, (old.stop, new.stop, 0)]:
        if a > i or b > j:
            yield range(i, a), range(j, b)
        i, j = a + length, b + length


def matching(old: list[str], new: list[str]) -> list[Run]:
    """Runs of equal lines, in order, in about linear time whatever the input."""
    runs: list[Run] = []
    for a, b, length in sorted(find_runs(old, new, MAX_DEPTH)):
        if runs and (a - runs[-1][2], b - runs[-1][2]) == runs[-1][:2]:
            runs[-1] = (*runs[-1][:2], runs[-1][2] + length)
        elif length:
            runs.append((a, b, length))
    return runs


def find_runs(old: list[str], new: list[str], depth: int) -> list[Run]:
    """Patience diff: pin the lines that are rare, and then fill in between them."""
    start = equal_lines(old, new, 0, 0)
    end = equal_lines(old[start:][::-1], new[start:][::-1], 0, 0)
    ends = [(0, 0, start), (len(old) - end, len(new) - end, end)]
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    if set(old).isdisjoint(new):
        runs: list[Run] = []
    elif max(len(old), len(new)) <= WINDOW:
        runs = [*SequenceMatcher(None, old, new).get_matching_blocks()]
    else:
        runs = (anchors(old, new) if depth > 0 else []) or by_window(old, new)
        for a, b in list(gaps(runs, range(len(old)), range(len(new)))):
            if a and b and (depth > 0 or max(len(a), len(b)) <= WINDOW):
                found = find_runs(
                    old[a.start : a.stop], new[b.start : b.stop], depth - 1
                )
                runs += [(a.start + i, b.start + j, length) for i, j, length in found]
    moved = [(start + i, start + j, length) for i, j, length in runs]
    return [run for run in ends + moved if run[2]]


def anchors(old: list[str], new: list[str]) -> list[Run]:
    """The rarest lines that both sides have equally often, as far as order allows."""
    places: dict[str, tuple[list[int], list[int]]] = {}
    for side, lines in enumerate([old, new]):
        for index, line in enumerate(lines):
            places.setdefault(line, ([], []))[side].append(index)
    even = [(a, b) for a, b in places.values() if len(a) == len(b) <= 10]
    rarest = min((len(a) for a, _ in even), default=0)
    pairs = [p for a, b in even if len(a) == rarest for p in zip(a, b, strict=True)]
    return [(i, j, 1) for i, j in longest_rising(sorted(pairs))]


def longest_rising(pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The longest subsequence whose second members increase."""
    tops: list[int] = []  # The lowest end of a subsequence of each length.
    ranks = []
    for _, j in pairs:
        ranks.append(bisect_left(tops, j))
        tops[ranks[-1] : ranks[-1] + 1] = [j]
    found: list[tuple[int, int]] = []
    for pair, rank in zip(reversed(pairs), reversed(ranks), strict=True):
        if rank == len(tops) - len(found) - 1:
            found.append(pair)
    return found[::-1]


def by_window(old: list[str], new: list[str]) -> list[Run]:
    """Where no line is rare: go to the longest match near by, again and again."""
    both = set(old) & set(new)  # The other lines could only hide a match.
    left = [index for index, line in enumerate(old) if line in both]
    right = [index for index, line in enumerate(new) if line in both]
    old, new = [old[index] for index in left], [new[index] for index in right]
    runs: list[Run] = []
    i = j = 0
    while i < len(old) and j < len(new):
        near = SequenceMatcher(None, old[i : i + WINDOW], new[j : j + WINDOW])
        a, b, length = near.find_longest_match()
        if length:
            length = equal_lines(old, new, i + a, j + b)
            runs += [(left[i + a + n], right[j + b + n], 1) for n in range(length)]
            i, j = i + a + length, j + b + length
        elif len(old) - i > len(new) - j:
            i += WINDOW
        else:
            j += WINDOW
    return runs


def equal_lines(old: list[str], new: list[str], i: int, j: int) -> int:
    length, most = 0, min(len(old) - i, len(new) - j)
    while length < most and old[i + length] == new[j + length]:
        length += 1
    return length
