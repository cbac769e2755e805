"""Reads the list of a class, as a spreadsheet or a course site has saved it."""

import csv
import io
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from shared.course.grading.names import words
from shared.errors import UsageError
from shared.text import one_line

NAME = r"(student ?|full ?)?name|student"
PARTS = (r"(first|given) ?name|forename", r"(last|family) ?name|surname")
# In whatever order the columns come, the first of these kinds is the sheet's id.
IDS = (r"(student|user)? ?id|identifier", "number|no", "login|user ?name", "e ?mail.*")
SHARED = "group|team|section|class|course|phone|seat"  # as in "Group number"
# Rows that sum the others up, and the two that Canvas adds to every class.
NOBODY = re.compile(
    r"((grand|sub) ?)?(totals?|sum|count|average|mean)( students)?( \d+)*"
    r"|points possible|student test|test student"
)
Row = list[str]


@dataclass(frozen=True)
class Student:
    name: str
    ids: tuple[str, ...]

    @cached_property
    def name_words(self) -> list[str]:
        return words(self.name)

    @cached_property
    def id_words(self) -> list[list[str]]:
        return [words(each) for each in self.ids]


def read(path: Path) -> tuple[list[Student], list[str]]:
    """The students, and the text of each row that is not one."""
    header, rows = table(path)
    names, skipped = name_columns(header), []
    for number, row in list(rows.items()):
        if not is_student(row, names, id_columns(header)):
            skipped.append(one_line(" ".join(rows.pop(number)), 60))
    ids = [
        column
        for column in id_columns(header)
        if not are_row_numbers([as_id(row[column]) for row in rows.values()])
    ]
    students: dict[str, Student] = {}
    for number, row in rows.items():
        own = tuple(as_id(row[column]) for column in ids if words(row[column]))
        if any(re.fullmatch(r"(?i)\d([.,]\d+)?E\+\d+", each) for each in own):
            raise UsageError(f"Row {number} of {path} has a rounded id. Make it text.")
        student = Student(name_in(row, names) or "".join(own[:1]), own)
        key = [*own, student.name][0]
        if key in students and (students[key] != student or not own):
            raise UsageError(f"{path} has two students as {key}. Give each their id.")
        students[key] = student
    if not students:
        raise UsageError(f"{path} has no students below its header.")
    return list(students.values()), skipped


def table(path: Path) -> tuple[Row, dict[int, Row]]:
    """The header, and the rows below it that hold anything, by their numbers."""
    cause, found = "it needs a header row with a column called name", []
    try:
        text = path.read_text(encoding="utf-8-sig")
        for separator in ",;\t":
            rows = list(csv.reader(io.StringIO(text), delimiter=separator))
            found += [(rows, n) for n, row in enumerate(rows) if name_columns(row)]
    except (UnicodeError, csv.Error):
        cause, found = "save it as CSV UTF-8", []
    except OSError as error:
        cause = str(error.strerror)
    if not found:
        raise UsageError(f"{path} cannot be read as a roster: {cause}.")
    rows, top = max(found, key=lambda each: len(each[0][each[1]]))
    header, below = rows[top], {}
    for number, row in enumerate(rows[top + 1 :], top + 2):
        if words("".join(row)) and row != header:
            cells = [" ".join(cell.split()).lstrip("'") for cell in row]
            below[number] = cells + [""] * len(header)
    return header, below


def columns(header: Row, pattern: str) -> list[int]:
    """The shortest title first, so that the order of the columns changes nothing."""
    titles = [" ".join(words(cell)) for cell in header]
    found = [n for n, title in enumerate(titles) if re.fullmatch(pattern, title)]
    return sorted(found, key=lambda n: (len(titles[n]), titles[n]))


def name_columns(header: Row) -> list[int]:
    parts = [number for part in PARTS for number in columns(header, part)]
    return parts if len(parts) == 2 else columns(header, NAME)[:1]


def id_columns(header: Row) -> list[int]:
    patterns = [f"(?!{SHARED})(.* )?({kind})" for kind in IDS]
    return [number for pattern in patterns for number in columns(header, pattern)]


def name_in(row: Row, names: list[int]) -> str:
    return " ".join(row[column] for column in names).strip()


def is_student(row: Row, names: list[int], ids: list[int]) -> bool:
    """False for a total, and for a remark such as "Printed on 3 May"."""
    name, first = name_in(row, names), next(filter(None, row))
    if any(NOBODY.fullmatch(" ".join(words(text))) for text in (name, first)):
        return False
    if not words(name):
        return any(re.fullmatch(r"\S{4,}", as_id(row[column])) for column in ids)
    is_alone = bool(ids) and sum(map(bool, row)) == 1
    return not (is_alone and re.search(r"[:#\d]", name))


def as_id(cell: str) -> str:
    """A spreadsheet may save 20261111 as 20,261,111.00 or as ="20261111"."""
    bare = re.sub(r'^="(.*)"$', r"\1", cell)
    number = re.fullmatch(r"(\d+(?:[,. '\u2019]\d{2,3})*?)(?:[.,]0{0,2})?", bare)
    return re.sub(r"\D", "", number[1]) if number else bare


def are_row_numbers(cells: list[str]) -> bool:
    """They may have been sorted since, and have gaps where students have left."""
    numbers = [int(cell) for cell in cells if re.fullmatch(r"\d{1,4}", cell)]
    if len(numbers) < sum(map(bool, cells)) or not numbers:
        return False
    return min(numbers) < 10 or max(numbers) < 100
