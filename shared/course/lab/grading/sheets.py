"""The rows as files: CSV for a spreadsheet, and JSON for a program."""

import csv
import io
import json
import re

from shared.course.scorecard import Scorecard
from shared.text import one_line

COLUMNS = ["name", "passed", "total", "score", "first_failure", "notes"]
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
# A spreadsheet takes these for a formula, a number, a date or a truth value.
NOT_TEXT = re.compile(rf"(?i)[\W\d]|(true|false)$|({MONTHS})[a-z]*[\W\d]*\d$")
# In much of Europe it splits a line at each semicolon, so a cell can begin there.
AFTER_SEMICOLON = re.compile(r';(?=[\s"]*[=+@-])')


def as_csv(cards: list[Scorecard]) -> bytes:
    """With a BOM, without which Excel does not read it as UTF-8."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow(COLUMNS)
    for card in cards:
        words = map(as_text, [card.first_failure or "", "; ".join(card.notes)])
        numbers = [card.passed, len(card.checks), f"{card.score:g}"]
        writer.writerow([as_text(card.name), *numbers, *words])
    return out.getvalue().encode("utf-8-sig")


def as_text(cell: str) -> str:
    cell = AFTER_SEMICOLON.sub(";'", one_line(cell, 1000))
    return f"'{cell}" if NOT_TEXT.match(cell) else cell


def as_json(cards: list[Scorecard]) -> bytes:
    return json.dumps([card.as_json() for card in cards], indent=1).encode() + b"\n"
