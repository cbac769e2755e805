"""The rows as files: CSV for a spreadsheet, and JSON for a program."""

import csv
import io
import itertools
import json
import re
import shutil
from collections.abc import Callable
from pathlib import Path

from shared.course.grading.scorecard import Scorecard
from shared.files.disk import contents, write_atomically
from shared.text import one_line

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# A spreadsheet takes these for a formula, a date, a truth value or another number.
NOT_TEXT = re.compile(
    rf"(?i)(?![1-9]\d{{0,10}}$)[\W\d]|(true|false)$|({MONTHS})[a-z]*[\W\d]*\d$"
)
# In much of Europe it splits a line at each semicolon, so a cell can begin there.
AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')
Rows = list[list[str]]


def table(
    path: Path, is_header: Callable[[list[str]], object]
) -> tuple[Rows, int, str]:
    """The rows, which of them is the header, and what parts the cells."""
    try:
        text = contents(path).decode("utf-8-sig")
        found = []
        for separator in ",;\t":
            rows = list(csv.reader(io.StringIO(text, None), delimiter=separator))
            found += [(rows, n, separator) for n, r in enumerate(rows) if is_header(r)]
    except (UnicodeError, csv.Error):
        raise ValueError("save it as CSV UTF-8") from None
    if not found:
        raise ValueError("it needs a header row with a column called name")
    return max(found, key=lambda each: len(each[0][each[1]]))


def write(path: Path, cards: list[Scorecard]) -> str:
    """Returns a sentence on where the rows are, and what became of the old file."""
    said = f"The rows are in {path}."
    is_csv = path.suffix.lower() == ".csv"
    data = as_csv(cards, path) if is_csv else as_json(cards)
    if path.exists() and path.read_bytes() not in (data, b""):
        names = (path.with_stem(f"{path.stem}.before-{n}") for n in itertools.count(1))
        kept = shutil.copy2(path, next(name for name in names if not name.exists()))
        said += f" What it held before is kept in {kept}."
    write_atomically(path, data)
    return said


def as_csv(cards: list[Scorecard], old: Path) -> bytes:
    """The old sheet with these rows brought up to date. Other cells stay in place."""
    try:
        rows, top, separator = table(old, lambda row: "name" in map(str.lower, row))
    except ValueError:
        rows, top, separator = [[]], 0, ","
    header, earlier = rows[top], rows[top + 1 :]
    for card in cards:
        cells = cells_of(card)
        header += [name for name in cells if name not in map(str.lower, header)]
        names = [name.lower() for name in header]
        row = next((r for r in earlier if is_same(names, r, cells)), [])
        if row and not card.checks:  # They handed in nothing this time.
            continue
        rows += [] if row else [row]
        row += [""] * (len(names) - len(row))
        row[:] = map(cells.get, names + [""] * len(row), row)
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(rows)
    return out.getvalue().encode("utf-8-sig")  # Excel needs the BOM.


def is_same(names: list[str], row: list[str], cells: dict[str, str]) -> bool:
    old = dict(zip(names, row, strict=False))
    key = "id" if old.get("id") else "name"  # A name is no proof where there is an id.
    return old.get(key, "").lstrip("'0") == cells.get(key, "").lstrip("'0")


def cells_of(card: Scorecard) -> dict[str, str]:
    cells = {
        "name": as_text(card.name),
        "passed": str(card.passed),
        "total": str(len(card.checks)),
        "score": "" if card.score is None else f"{card.score:g}",
        "first_failure": as_text(card.first_failure or ""),
        "notes": as_text("; ".join(card.notes)),
    }
    return cells | ({"id": as_text(card.id)} if card.id else {})


def as_text(cell: str) -> str:
    cell = AFTER_SEMICOLON.sub(";'", one_line(cell, 1000))
    return f"'{cell}" if NOT_TEXT.match(cell) else cell


def as_json(cards: list[Scorecard]) -> bytes:
    return json.dumps([card.as_json() for card in cards], indent=1).encode() + b"\n"
