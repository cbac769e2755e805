"""The rows as new files: CSV for a spreadsheet, and JSON for a program.

A sheet that exists is the lecturer's, and is never read or changed.
"""

import csv
import io
import itertools
import json
import os
import re
from pathlib import Path

from shared.course.grading.scorecard import Scorecard
from shared.errors import UsageError
from shared.text import one_line

MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# A spreadsheet takes these for a formula, a date, a truth value or another number.
NOT_TEXT = re.compile(
    rf"(?i)(?![1-9]\d{{0,10}}$)[\W\d]|(true|false)$|({MONTHS})[a-z]*[\W\d]*\d$"
)
# In much of Europe it splits a line at each semicolon, so a cell can begin there.
AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')


def check_new(path: Path, suffix: str) -> None:
    flag = f"--{suffix[1:]}"
    if path.suffix.lower() != suffix:
        raise UsageError(f"Give {flag} a file that ends in {suffix}.")
    if os.path.lexists(path):
        raise UsageError(
            f"{path} exists already, and a sheet is never changed. "
            f"Name a new one, such as {flag} {free_name(path)}"
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise UsageError(f"{path} cannot be written. Choose another folder.")


def free_name(path: Path) -> Path:
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(name for name in names if not os.path.lexists(name))


def write(path: Path, cards: list[Scorecard]) -> Path:
    """Returns where the rows went, since the name may have been taken meanwhile."""
    data = as_csv(cards) if path.suffix.lower() == ".csv" else as_json(cards)
    path.parent.mkdir(parents=True, exist_ok=True)
    target = path
    while True:
        try:
            with target.open("xb") as file:
                file.write(data)
            return target
        except FileExistsError:
            target = free_name(path)


def as_csv(cards: list[Scorecard]) -> bytes:
    columns = ["name", "passed", "total", "score", "first_failure", "notes"]
    columns += ["id"] if any(card.id for card in cards) else []
    out = io.StringIO()
    writer = csv.DictWriter(out, columns, extrasaction="ignore")
    writer.writeheader()
    writer.writerows(map(cells_of, cards))
    return out.getvalue().encode("utf-8-sig")  # Excel needs the BOM.


def cells_of(card: Scorecard) -> dict[str, object]:
    cells: dict[str, object] = {
        "name": as_text(card.name),
        "first_failure": as_text(card.first_failure or ""),
        "notes": as_text("; ".join(card.notes)),
        "id": as_text(card.id),
    }
    if card.score is not None:  # A formula would take even "0 passed" for a mark.
        cells |= {"passed": card.passed, "total": len(card.checks)}
        cells["score"] = f"{card.score:g}"
    return cells


def as_text(cell: str) -> str:
    cell = AFTER_SEMICOLON.sub(";'", one_line(cell, 1000))
    return f"'{cell}" if NOT_TEXT.match(cell) else cell


def as_json(cards: list[Scorecard]) -> bytes:
    return json.dumps([card.as_json() for card in cards], indent=1).encode() + b"\n"
