"""Asked for a whole file, a model may give an excerpt, or put "the rest is unchanged"
in place of the rest. We tell by the shape of the diff, which works in any language."""

import re
from difflib import SequenceMatcher

from .wishes import REMOVE, REPLACE, named_after

REMARK = re.compile(r"^\s*(#|//|/\*|<!--|--|;|\.\.\.|\u2026|pass$)")
DOTS = re.compile(r"\.\.\.|\u2026")
# The name of a function or a class, or of a setting that is not indented.
DEFINED = re.compile(
    r"\b(?:def|class|function|func|fn) +(\w+) *[(:{<]"
    r"|^(?:(?:export|const|let|var) +)*([\w.-]+) *(?:=|:(?!\S))"
)
ALIKE = 0.6  # the share of its characters that a changed line keeps, at least


def left_out(old: str, new: str, request: str) -> str:
    """A line that is gone with nothing in its place, though the user did not ask."""
    before, after = lines(old), lines(new)
    lost = words(old) - words(new)
    unwanted = named_after(REMOVE, request, lost)
    replaceable = named_after(REPLACE, request, words(old))
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        gone, come = unnamed(before[start:end], unwanted), after[new_start:new_end]
        if kind == "equal" or not gone:
            continue
        if not stands_for(come, gone):
            return next((x for x in gone if words(x) & lost), gone[0]).strip()
        for line in unnamed(gone, replaceable):
            if not lives_on(line, come, before, after):
                return line.strip()
    return ""


def lives_on(line: str, come: list[str], before: list[str], after: list[str]) -> bool:
    """A count of lines is not enough, since a new function can take an old one's
    place. Only the code inside a block may become something quite different."""
    if name := defined(line):
        return name in map(defined, after) or is_renamed(name, before, after)
    if line[0].isspace() and not REMARK.search(line):
        return True
    return any(SequenceMatcher(None, line, new).ratio() >= ALIKE for new in come)


def is_renamed(name: str, before: list[str], after: list[str]) -> bool:
    """Whether all of its definition is still there, under a name that is new."""
    start = [defined(line) for line in before].index(name)
    end = start + 1
    while end < len(before) and depth_of(before[end]) > depth_of(before[start]):
        end += 1
    block, text = "\n".join(before[start:end]), "\n".join([*after, ""])
    for other in set(map(defined, after)) - set(map(defined, before)) - {""}:
        if re.sub(rf"\b{re.escape(name)}\b", other, block) + "\n" in text:
            return True
    return False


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
        indent = depth_of(line)
        if depth is None or indent <= depth:
            depth = indent if words(line) & named else None
        if depth is None:
            rest.append(line)
    return rest


def defined(line: str) -> str:
    found = DEFINED.search(line)
    return found[1] or found[2] if found else ""


def depth_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.split("\n") if line.strip()]


def words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def count(pattern: re.Pattern[str], lines: list[str]) -> int:
    return sum(bool(pattern.search(line)) for line in lines)
