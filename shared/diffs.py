"""Unified diffs, for the approval gate and for `pinocchio diff`."""

import io
from difflib import SequenceMatcher

CONTEXT = 3


def unified(before: str, after: str) -> str:
    """The hunks that turn one text into the other, without file headers."""
    old, new = lines_of(before), lines_of(after)
    # The matcher is slow on long files, so it never sees their equal ends.
    start = max(equal_lines(old, new) - CONTEXT, 0)
    end = max(equal_lines(old[start:][::-1], new[start:][::-1]) - 2 * CONTEXT, 0)
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    rows = []
    for group in SequenceMatcher(None, old, new).get_grouped_opcodes(CONTEXT):
        left = span(start + group[0][1], start + group[-1][2])
        right = span(start + group[0][3], start + group[-1][4])
        rows.append(f"@@ -{left} +{right} @@\n")
        for tag, a, b, c, d in group:
            if tag == "equal":
                rows += [" " + line for line in old[a:b]]
            else:
                rows += ["-" + line for line in old[a:b]]
                rows += ["+" + line for line in new[c:d]]
    unended = "\n\\ No newline at end of file\n"
    return "".join(row if row.endswith("\n") else row + unended for row in rows)


def preview(before: bytes | None, after: bytes) -> str:
    """A change to a file, as a person is shown it."""
    old = (before or b"").decode(errors="backslashreplace")
    diff = unified(old, after.decode(errors="backslashreplace"))
    return diff or ("(a new, empty file)" if before is None else "(no change)")


def lines_of(text: str, newline: str | None = "\n") -> list[str]:
    """Split as a file is read. `str.splitlines` also splits at U+2028 and others."""
    return io.StringIO(text, newline).readlines()


def equal_lines(old: list[str], new: list[str]) -> int:
    for index, (a, b) in enumerate(zip(old, new, strict=False)):
        if a != b:
            return index
    return min(len(old), len(new))


def span(start: int, end: int) -> str:
    return f"{start + 1 if end > start else start},{end - start}"
