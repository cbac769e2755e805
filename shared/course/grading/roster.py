"""The list of a class, and which of its students each submission belongs to."""

import re
import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path

from shared.course.grading.classes import Upload
from shared.course.grading.sheets import table
from shared.errors import UsageError

NAME = r"(student ?|full ?)?name|student"
PARTS = (r"(first|given) ?name|forename", r"(last|family) ?name|surname")
# In whatever order the columns come, the first of these kinds is the sheet's id.
IDS = (r"(student|user)?id|identifier", "number|no", "login|user ?name", "e ?mail.*")
SHARED = "group|team|section|class|course|phone|seat"  # as in "Group number"
# What people add to their name when they hand in, besides numbers.
EXTRA = r"late|final|new|copy|resubmi\w+|submission|v\d+|lab\d*|capstone|\d+"


@dataclass(frozen=True)
class Student:
    name: str
    ids: tuple[str, ...]

    def has_id(self, label: str) -> bool:
        ids = filter(None, map(words, self.ids))
        return any(f" {each} " in f" {words(label)} " for each in ids)

    def has_name(self, label: str) -> bool:
        """All of it and nothing more. The surname may come first."""
        own, given = words(self.name).split(), words(label).split()
        given = [word for word in given if word in own or not re.fullmatch(EXTRA, word)]
        return "".join(given) in ["".join(own[n:] + own[:n]) for n in range(len(own))]


def words(text: str) -> str:
    """Without case, accents, punctuation, or the zeros that a spreadsheet drops."""
    letters = unicodedata.normalize("NFKD", text.casefold())
    bare = "".join(char for char in letters if not unicodedata.combining(char))
    return " ".join(word.lstrip("0") or "0" for word in re.findall(r"[^\W_]+", bare))


def columns(row: list[str], pattern: str) -> list[int]:
    return [n for n, cell in enumerate(row) if re.fullmatch(pattern, words(cell))]


def name_columns(row: list[str]) -> list[int]:
    parts = [number for part in PARTS for number in columns(row, part)]
    return parts if len(parts) == 2 else columns(row, NAME)[:1]


def id_columns(row: list[str]) -> list[int]:
    patterns = [f"(?!{SHARED})(.* )?({kind})" for kind in IDS]
    return [number for pattern in patterns for number in columns(row, pattern)]


def read(path: Path) -> list[Student]:
    try:
        rows, top, _ = table(path, name_columns)
    except ValueError as why:
        cause = str(why).rstrip(".")
        raise UsageError(f"{path} cannot be read as a roster: {cause}.") from None
    names, ids = name_columns(rows[top]), id_columns(rows[top])
    students: dict[str, Student] = {}
    for number, row in enumerate(rows[top + 1 :], top + 2):
        cells = [cell.strip().lstrip("'") for cell in row] + [""] * len(rows[top])
        own = tuple(re.sub(r"[.,]0$", "", cells[n]) for n in ids if cells[n])
        name = " ".join(" ".join(cells[n] for n in names).split()) or "".join(own[:1])
        if any(re.fullmatch(r"\d[.,]\d+E\+\d+", each) for each in own):
            raise UsageError(f"Row {number} of {path} has a rounded id. Make it text.")
        if words(name) not in ("", "points possible") and row != rows[top]:  # Canvas's
            student = Student(name, own)
            if students.setdefault(key := [*own, name][0], student) != student:
                raise UsageError(f"{path} has two students as {key}. Correct one.")
    if not students:
        raise UsageError(f"{path} has no students below its header.")
    return list(students.values())


def candidates(upload: Upload, students: list[Student]) -> list[Student]:
    """Where the id and the name disagree, we have both, and choose neither."""
    for part in upload.name.split("/"):
        by_name = [s for s in students if s.has_name(part)]
        # A site's own number for a student can be another's id on the roster.
        by_id = [s for s in students if s.has_id(re.sub(r"\(\d+\)$", "", part))]
        more = " ".join([part, *{entry.place[0] for entry in upload.entries}])
        by_id = by_id or [s for s in by_name if s.has_id(more)]  # between namesakes
        if found := [s for s in by_id if s in by_name] or by_id + by_name:
            return found
    return []


def matched(
    uploads: list[Upload], students: list[Student]
) -> tuple[list[Upload], list[Upload]]:
    """The uploads under the roster's names, and one for each student who has none."""
    own = {s: Upload(s.name, id="".join(s.ids[:1])) for s in students}
    options = [candidates(upload, students) for upload in uploads]
    present = []
    for upload, found in zip(uploads, options, strict=True):
        same = [u for u, other in zip(uploads, options, strict=True) if other == found]
        accounts = {n for u in same for n in re.findall(r"\((\d{2,})\)$", u.name)}
        if len(found) != 1 or len(accounts) > 1:
            whose = " or ".join(f"{s.name} {own[s].id}".strip() for s in found)
            upload.notes.append(f"could be {whose}" if found else "not on the roster")
            for student in found:
                own[student].notes.append(f"may have handed in {upload.name}")
            upload.is_stranger = True
            continue
        merged, top = own[found[0]], (upload.name,) if len(same) > 1 else ()
        merged.entries += [replace(e, place=top + e.place) for e in upload.entries]
        if len(same) == 1:
            merged.problem = upload.problem
        elif upload.problem:
            merged.notes.append(upload.problem)
        present.append(found[0])
    absent = [own[s] for s in students if s not in present]
    strangers = [upload for upload in uploads if upload.is_stranger]
    return [own[s] for s in students if s in present] + strangers, absent
