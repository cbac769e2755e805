"""What the name of a file or a folder says, and what in it says nothing."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

MOODLE = r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"
CANVAS = (  # The name is missing if marking is anonymous, and may be a group's.
    r"(?:(?=(?:LATE_)?anon_)|(?P<who>[^A-Z ]+?)_)(?:LATE_|late_)?"
    r"(?P<id>\d+|anon_[^\W_]{5})_(?:(?:\d{4,}_)+|(?=(?:text|link)\.html$))(?P<file>.+)"
)
SENT_AGAIN = r"-\d+(?=\.\w+$)"  # Canvas renames a second agent.py to agent-1.py.
# What people call their work, or add to their name when they hand it in.
FILLER = re.compile(
    r"(late|final|new|old|copy|draft|backup|attempt|resubmi\w+|submissions?|solution|v"
    r"|lab|hw|homework|assignment|week|capstone|project|pinocchio|my|mine|agent|main"
    r"|work|code|src|shared|docs|tests)?\d{0,2}"
)


@dataclass
class SiteName:
    account: str  # as in "Ann Lee (12)"
    file: str  # what the student had called it, if anything


def site_name(pattern: str, name: str) -> SiteName | None:
    if not (found := re.fullmatch(pattern, name)):
        return None
    account = f"{found['who']} ({found['id']})" if found["who"] else found["id"]
    return SiteName(account, re.sub(SENT_AGAIN, "", found["file"]))


def stem(name: str) -> str:
    return re.sub(r"(?i)(?<=.)\.(zip|rar|7z|tgz|tar(\.gz)?|py|m?js)$", "", name)


def words(text: str, without: Collection[str] = ()) -> list[str]:
    """Without case, accents, punctuation, or the zeros that a spreadsheet drops.

    The start of an address is one word, so that lee@ is no part of ann.lee@.
    """
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(char for char in letters if not unicodedata.combining(char))
    bare = re.sub(r"\d{5,}", r" \g<0> ", bare)  # as in s20261111
    found = re.findall(r"(?:[^\W_]|\.)+@|[^\W_]+", bare)
    line = f" {' '.join(word.lstrip('0') or '0' for word in found)} "
    for phrase in without:
        line = line.replace(f" {' '.join(words(phrase))} ", " ")
    return line.split()
