"""Messages that a request quotes as JSON, or as Python prints them, made plain text.

No parser would do, since an agent may have cut a long message short, or have put a
note in place of its middle. So we look for each `"key": "text"` on its own.
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from shared.text import clean

CUT = "\ufff9"  # marks where text is missing
NOTE = r'\\?\n++[^\n"{]*+\n++(?![{<])'  # a line of its own, inside a quoted string
PIECE = r"(?:\\.|(?!(?P=quote))[^\\\n])*+"
PAIR = re.compile(
    r"""['"](?P<key>\w+)['"]: ?(?P<quote>['"])"""
    rf"(?P<head>{PIECE})(?:{NOTE}(?P<tail>{PIECE}))?(?P<end>(?P=quote))?"
)
ESCAPE = re.compile(r"\\(x[\da-f]{2}|u[\da-fA-F]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|.)")
LETTERS = {"n": "\n", "r": "", "t": "\t"}
MAX_GAP = 200  # characters between two pairs of one object
MAX_DEPTH = 3  # A quoted message may itself quote some.


@dataclass
class Quoted:
    """The strings of one object, and where it lies in the text."""

    start: int
    end: int
    fields: dict[str, str] = field(default_factory=dict)


def as_plain(text: str, depth: int = MAX_DEPTH) -> str:
    """Each message becomes `ROLE: TEXT`, and each call `called NAME ARGUMENTS`."""
    parts, done = [], 0
    for quoted in objects_in(text) if depth else []:
        if lines := "\n".join(lines_for(quoted.fields, depth)):
            parts.append(f"{text[done : quoted.start]}\n{lines}\n{CUT}")
            done = quoted.end
    return "".join(parts) + text[done:]


def lines_for(fields: dict[str, str], depth: int) -> Iterator[str]:
    if fields.get("role", "").isalpha():  # The cut may have gone through it.
        content = fields.get("content", fields.get("text", ""))
        if fields["role"] == "tool":  # The rest may be a file, with anything in it.
            yield "tool: " + content.partition("\n")[0]
        else:
            yield f"{fields['role']}: {as_plain(content, depth - 1)}"
    if "summary" in fields:
        yield fields["summary"]
    if fields.get("name", "").isidentifier():
        given = {key: fields[key] for key in ("path", "command") if key in fields}
        yield f"called {fields['name']} {fields.get('arguments', json.dumps(given))}"


def objects_in(text: str) -> list[Quoted]:
    found: list[Quoted] = []
    is_open = False
    for pair in PAIR.finditer(text):
        if is_open:
            gap = text[found[-1].end : pair.start()]
            is_near = len(gap) < MAX_GAP and "}" not in gap
            is_open = is_near and pair["key"] not in found[-1].fields
        if not is_open:
            found.append(Quoted(pair.start(), pair.end()))
        found[-1].fields[pair["key"]] = value_of(pair)
        found[-1].end, is_open = pair.end(), bool(pair["end"])
    return found


def value_of(pair: re.Match[str]) -> str:
    text = unescaped(pair["head"])
    if pair["tail"] is not None or not pair["end"]:
        text += CUT + unescaped(pair["tail"] or "")
    return text


def unescaped(text: str) -> str:
    def character(found: re.Match[str]) -> str:
        code = found[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else LETTERS.get(code, code)

    return clean(ESCAPE.sub(character, text))
