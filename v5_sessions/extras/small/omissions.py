"""Asked for a whole file, a model may give an excerpt, or put "the rest is unchanged"
in place of the rest. We tell by the shape of the diff, which works in any language."""

import re
from difflib import SequenceMatcher

REMARK = re.compile(r"^\s*(#|//|/\*|<!--|--|;|\.\.\.|\u2026)")
DOTS = re.compile(r"\.\.\.|\u2026")


def left_out(old: str, new: str, request: str) -> str:
    """A line that is gone with nothing in its place, and that the user did not name."""
    before, after = lines(old), lines(new)
    named = (words(old) - words(new)) & words(request)
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        gone, come = unnamed(before[start:end], named), after[new_start:new_end]
        if kind != "equal" and gone and not stands_for(come, gone):
            return next((x for x in gone if words(x) - words(new)), gone[0]).strip()
    return ""


def stands_for(come: list[str], gone: list[str]) -> bool:
    """New lines may replace old ones if there are as many, a new remark aside."""
    new_remarks = max(count(REMARK, come) - count(REMARK, gone), 0)
    if count(DOTS, come) > count(DOTS, gone) and new_remarks:
        return False
    if len(come) - new_remarks < len(gone):
        return False
    # Several lines that have lost most of their words were replaced by something else.
    had, has = words("\n".join(gone)), words("\n".join(come))
    return len(gone) < 3 or 2 * len(had & has) >= len(had)


def unnamed(gone: list[str], named: set[str]) -> list[str]:
    """Without each line that the user named, and the lines indented under it."""
    rest, depth = [], None
    for line in gone:
        indent = len(line) - len(line.lstrip())
        if depth is None or indent <= depth:
            depth = indent if words(line) & named else None
        if depth is None:
            rest.append(line)
    return rest


def lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def count(pattern: re.Pattern[str], lines: list[str]) -> int:
    return sum(bool(pattern.search(line)) for line in lines)
