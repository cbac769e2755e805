"""A notebook's plot is 40,000 characters of base64, which tell a model nothing."""

import re
from itertools import groupby

MIN_RUN = 2000  # characters
WRAPPED = re.compile(r"[A-Za-z0-9+/]{60,76}\n")
# It may be broken into lines, or into the escaped lines of a JSON string.
RUN = re.compile(
    r"(?a)[\w+/-](?<![\w+/-]{2})[\w+/-]{59,}+"  # This start lets the search skip ahead.
    r"(?:(?:\\r)?\\[n/][\w+/-]++|\n[\w+/-]{60,}+)*+"
)


def encoded_runs(text: str) -> list[str]:
    """Digits, hashes and genes are long too, but lack one of these three kinds."""
    runs = [run for run in RUN.findall(text) if len(run) >= MIN_RUN]
    return [
        r for r in runs if all(re.search(k, r) for k in ("[a-z]", "[A-Z]", "[0-9]"))
    ]


def without_encoded(lines: list[str]) -> list[str]:
    """A line that is left out stays as "", so that the others keep their numbers."""
    shown: list[str] = []
    for is_wrapped, group in groupby(lines, lambda line: bool(WRAPPED.fullmatch(line))):
        block = list(group)
        if is_wrapped and encoded_runs("".join(block)):
            block = ["".join(block)] + [""] * (len(block) - 1)
        shown += [
            RUN.sub(mark, line) if len(line) >= MIN_RUN else line for line in block
        ]
    return shown


def mark(run: re.Match[str]) -> str:
    note = f"[{len(run[0]):,} characters of encoded data left out]"
    return note if encoded_runs(run[0]) else run[0]
