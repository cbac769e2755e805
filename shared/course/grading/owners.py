"""Which student on the roster each upload belongs to, on firm evidence only."""

import re
from collections.abc import Collection
from dataclasses import replace

from shared.course.grading.classes import Upload
from shared.course.grading.names import FILLER, words
from shared.course.grading.roster import Student

ACCOUNT = re.compile(r" \((\d{2,})\)(?: \[\d+\])?$")  # a site's number for the student
LONG = 5  # An id of this many characters does not turn up in a name by chance.
Words = list[str]


def matched(
    uploads: list[Upload], students: list[Student], topics: Collection[str] = ()
) -> tuple[list[Upload], list[Upload]]:
    """The uploads under the roster's names, and one for each student who has none."""
    rows = {s: Upload(s.name, id="".join(s.ids[:1])) for s in students}
    owned: dict[Student, list[Upload]] = {student: [] for student in students}

    def doubt(upload: Upload, suspects: list[Student]) -> None:
        whose = " or ".join(f"{s.name} {rows[s].id}".strip() for s in suspects)
        upload.notes.append(f"could be {whose}" if suspects else "not on the roster")
        upload.is_stranger = True
        for student in suspects:
            rows[student].notes.append(f"may have handed in {upload.name}")

    for upload in uploads:
        found, is_firm = suspects(upload, students, topics)
        if is_firm:
            owned[found[0]].append(upload)
        else:
            doubt(upload, found)
    present, absent = [], []
    for student, own in owned.items():
        if own and not are_of_two_people(own, student):
            present.append(rows[student])
            for upload in own:
                top = (upload.name,) if len(own) > 1 else ()
                moved = [replace(e, place=top + e.place) for e in upload.entries]
                rows[student].entries += moved
        else:
            absent.append(rows[student])
            for upload in own:
                doubt(upload, [student])
    return present + [upload for upload in uploads if upload.is_stranger], absent


def suspects(
    upload: Upload, students: list[Student], topics: Collection[str]
) -> tuple[list[Student], bool]:
    """Everyone to whom its names point, and whether that is surely one student."""
    names = [*ACCOUNT.sub("", upload.name).split("/"), *upload.aliases]
    labels = [words(name, topics) for name in names]
    files = [words(name) for name in {entry.place[0] for entry in upload.entries}]
    by_id = [
        student
        for student in students
        if any(has_long_id(student, each) for each in labels + files)
        or any(is_id(student, label) for label in labels)
    ]
    by_name = [s for s in students if any(is_name(s, label) for label in labels)]
    # A site's number can be another's id on the roster, so it only parts namesakes.
    account = set(ACCOUNT.findall(upload.name))
    by_name = [s for s in by_name if s in by_id or account & set(s.ids)] or by_name
    found = list(dict.fromkeys(by_id + by_name))
    if len(found) != 1:
        return found, False
    said = {word for label in labels for word in label if not FILLER.fullmatch(word)}
    if not by_id:  # A number like the student's own, and not theirs, is a namesake's.
        lengths = {len(each) for each in long_numbers(" ".join(found[0].ids))}
        return found, not any(len(n) in lengths for n in long_numbers(" ".join(said)))
    if not by_name and said.isdisjoint(found[0].name_words):  # An id can be mistyped.
        found += [s for s in students if not said.isdisjoint(s.name_words)]
    return found, len(found) == 1


def is_name(student: Student, label: Words) -> bool:
    """All of it, and no other name. The surname may come first."""
    own = student.name_words
    given = [w for w in label if w in own or not (w.isdigit() or FILLER.fullmatch(w))]
    if sorted(given) == sorted(own):
        return bool(own)
    return "".join(given) in ["".join(own[n:] + own[:n]) for n in range(len(own))]


def is_id(student: Student, label: Words) -> bool:
    """A short id counts only with nothing beside it but the student's own name."""
    own = student.name_words
    for each in student.id_words:
        rest = [word for word in label if word not in each + own]
        if holds(label, each) and all(map(FILLER.fullmatch, rest)):
            return True
    return False


def has_long_id(student: Student, label: Words) -> bool:
    """A login that is only a surname is no better evidence than the surname."""
    own = student.name_words
    return any(
        holds(label, each) and len("".join(each)) >= LONG and set(each) - set(own)
        for each in student.id_words
    )


def holds(label: Words, part: Words) -> bool:
    return f" {' '.join(part)} " in f" {' '.join(label)} "


def long_numbers(text: str) -> list[str]:
    return [word for word in words(text) if word.isdigit() and len(word) >= LONG]


def are_of_two_people(uploads: list[Upload], student: Student) -> bool:
    """Two accounts on a site, or two numbers where the roster has none to go by."""
    accounts = {number for u in uploads for number in ACCOUNT.findall(u.name)}
    numbers = {tuple(long_numbers(ACCOUNT.sub("", u.name))) for u in uploads} - {()}
    has_number = long_numbers(" ".join(student.ids))
    return len(accounts) > 1 or (len(numbers) > 1 and not has_number)
