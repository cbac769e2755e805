"""Parts of a long text, chosen so that a model can go on from them."""

import heapq
import json
import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from shared.files.diffs import lines_of
from shared.text import clean

MAX_QUOTE = 1500  # characters of a file in one error
MAX_PLACES = 5
SHORT_FILE = 500  # characters
MORE = re.compile(r"\[There are \d+ lines\. For more, use offset=\d+\.\]\Z")


def page(lines: list[str], offset: int, limit: int, size: int) -> str:
    """As many whole lines as fit in `size` characters, and how to get the rest."""
    if offset > max(len(lines), 1):
        raise ValueError(f"there are only {len(lines)} lines")
    room = size - 500  # The notes need some.
    text, number = "", offset
    for line in lines[offset - 1 : offset - 1 + limit]:
        if text and len(text) + len(line) > room:
            break
        text += line if len(line) <= room else f"{line[:room]} [line cut here]\n"
        number += 1
    if number <= len(lines):
        text += f"[There are {len(lines)} lines. For more, use offset={number}.]"
    return text


def with_page(text: str, offset: int, shown: str) -> str:
    """`text`, with a result of `page` in place of the lines that it covers."""
    shown, has_more = MORE.subn("", shown)
    lines, new = lines_of(text), lines_of(shown)
    rest = lines[offset - 1 + len(new) :] if has_more else []
    return "".join(lines[: offset - 1] + new + rest)


def size_of(text: str) -> int:
    """In bytes of UTF-8."""
    return len(text if text.isascii() else text.encode(errors="replace"))


def first_that_fit(texts: Iterable[str], room: int) -> list[str]:
    """At least one. A text that would fill over half the room keeps only its ends."""
    chosen: list[str] = []
    used = 0
    for text in texts:
        if size_of(text) > room // 2:
            data, keep = text.encode(errors="replace"), room // 4 - 30
            gap = f"\n[{len(data) - 2 * keep:,} bytes left out]\n".encode()
            text = (data[:keep] + gap + data[-keep:]).decode(errors="ignore")
        used += size_of(text) + 1
        if chosen and used > room:
            break
        chosen.append(text)
    return chosen


def why_no_match(text: str, old: str, new: str) -> str:
    """Why `old` is not in `text` exactly once, and what to send instead."""
    if len(text) <= SHORT_FILE and (not old or old not in text):
        return clean(quote_it_whole(text, old))
    if not old:
        return "`old` is empty. To add text, put a line of the file in `old` and `new`."
    lines = text.split("\n")
    if old in text:
        return clean(ambiguous(text, old))
    problem = "`old` is not in the file."
    if len(new.strip()) > 3 and new in text:
        problem += " `new` is, so this edit may have been made already."
    first, last = nearest(lines, old.strip("\n").split("\n"))
    quote = "\n".join(lines[first:last])[:MAX_QUOTE].rstrip("\n")
    if not quote:
        return f"{problem} Nothing in it is close. Use read_file to see what is there."
    problem += white_space(old, quote)
    end = first + quote.count("\n") + 1
    advice = "Call edit_file again, with an `old` that is copied from them."
    return clean(f"{problem} Lines {first + 1} to {end} are:\n{quote}\n[{advice}]")


def white_space(old: str, quote: str) -> str:
    if not old.strip() or "".join(old.split()) not in "".join(quote.split()):
        return ""
    tabs = "tabs" if "\t" in quote else "spaces"
    return f" Only its white space is wrong: the file has {tabs}."


def quote_it_whole(text: str, old: str) -> str:
    if not text.strip():
        return "The file is empty, so there is nothing to replace. Call write_file."
    problem = "is not in the file" if old else "is empty"
    return (
        f"`old` {problem}.{white_space(old, text)} The whole file is:\n"
        f"{text.rstrip()}\n[Call edit_file again, with `old` copied from it.]"
    )


def ambiguous(text: str, old: str) -> str:
    starts: list[int] = []
    start = text.find(old)
    while start >= 0 and len(starts) < MAX_PLACES:
        starts.append(start)
        start = text.find(old, start + 1)
    times = f"{len(starts)} times" + (" or more" if start >= 0 else "")
    rows = [
        f"`old` is in the file {times}, so nothing changed. Call edit_file once for "
        "each place that should change, with this as `old`, and all of it, changed, "
        "as `new`:"
    ]
    for start in starts:
        number = text.count("\n", 0, start) + 1
        quote = json.dumps(made_unique(text, start, old), ensure_ascii=False)
        rows.append(f"For line {number}: {quote}")
    return "\n".join(dict.fromkeys(rows))


def made_unique(text: str, start: int, old: str) -> str:
    """The whole lines of one match, and enough lines above them to set it apart."""
    end = text.find("\n", start + len(old) - 1)
    end = len(text) if end < 0 else end
    for _ in range(5):
        start = text.rfind("\n", 0, start) + 1
        quote = text[start:end]
        if text.find(quote) == text.rfind(quote) or start == 0:
            break
        start -= 1
    return quote[: MAX_QUOTE // MAX_PLACES]


def nearest(lines: list[str], wanted: list[str]) -> tuple[int, int]:
    """The stretch of `lines` most like `wanted`. It reads each line once."""
    index = max(range(len(wanted)), key=lambda n: len(wanted[n].strip()))
    anchor = wanted[index].strip()[:300]
    words = set(re.findall(r"\w+", anchor.lower()))

    def shared_words(number: int) -> int:
        line = lines[number].lower()
        return sum(len(word) for word in words if word in line)

    def likeness(number: int) -> float:
        block = "".join(lines[max(number - index, 0) : number - index + len(wanted)])
        mine, theirs = ("".join(x.split())[:300] for x in (block, "".join(wanted)))
        return SequenceMatcher(None, mine, theirs, autojunk=False).ratio()

    best = max(heapq.nlargest(30, range(len(lines)), shared_words), key=likeness)
    if likeness(best) < 0.3 and not shared_words(best):
        return 0, 0
    return max(best - index - 1, 0), best - index + len(wanted) + 1
