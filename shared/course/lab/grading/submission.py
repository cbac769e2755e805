"""Finds the lab in what one student handed in, and reads its files into memory."""

import re
from collections import defaultdict
from dataclasses import dataclass

from shared.cli import stages
from shared.course.changes import MAX_SOURCE, readable
from shared.course.grading.classes import Upload
from shared.course.grading.uploads import (
    Entry,
    Place,
    Refused,
    files_in,
    with_usual_name,
    with_zips_opened,
)
from shared.course.lab.catalogue import RELEASE, Lab, all_labs, as_bytes
from shared.course.lab.folder import named_in
from shared.course.lab.grading.likeness import Likeness, parses, shape_of
from shared.text import one_line

BRIEF = "LAB.md"
MAX_CODE = 5_000_000  # bytes of Python, in the folder that is graded
MAX_COPIES = 10  # that are looked into, for one that has been worked on
LATER = [added[0] for added in stages.ADDS]  # each makes a folder look like its stage

UNTOUCHED = "untouched starter"
SOLUTION = "equals the solution"


@dataclass
class Submission:
    name: str
    lab: Lab  # on the stage that the code is
    files: dict[str, bytes]
    notes: list[str]


@dataclass
class Copy:
    """A folder that may be the lab."""

    place: Place
    files: dict[str, Entry]  # those directly in it, by their names in small letters
    lab: str = ""  # which its brief names

    def __str__(self) -> str:
        return "/".join(self.place) or "the top folder"

    def rank(self) -> tuple[object, ...]:
        is_backup = any(re.search(r"\.attempt-\d+$", part) for part in self.place)
        newest = max(e.modified for e in self.files.values() if e.has_suffix(".py"))
        return is_backup, -round(newest), not self.lab, len(self.place), self.place


class Finder:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.likeness = lab, Likeness(lab)
        self.starter = {name: as_bytes(text) for name, text in lab.starter().items()}
        changed = lab.starter().items() - lab.edited([]).items()
        answered = {file for (file, _), _ in self.likeness.answer}
        code = {name for name, _ in changed if name.endswith(".py")}
        self.to_write = answered or code or {"agent.py"}

    def submission(self, upload: Upload) -> Submission:
        """The newest copy that was worked on. Refused if there is none to read."""
        entries, problems = with_zips_opened(upload.entries)
        if len(self.to_write) == 1:
            entries = with_usual_name(entries, min(self.to_write), self.starter)
        folders = folders_in(entries)
        copies = sorted(filter(self.is_the_lab, folders), key=Copy.rank)
        if not copies:
            raise Refused(problems[0] if problems else self.why_none(folders, entries))
        read = ((c, self.read(upload, c, entries, copies)) for c in copies[:MAX_COPIES])
        first = next(read)
        worked_on = (pair for pair in read if UNTOUCHED not in pair[1].notes)
        copy, found = next(worked_on, first) if UNTOUCHED in first[1].notes else first
        if others := [str(other) for other in copies if other is not copy]:
            found.notes.append(
                f"graded {copy}, and not {one_line(', '.join(others), 200)}"
            )
        found.notes += problems[:3]
        return found

    def is_the_lab(self, copy: Copy) -> bool:
        if copy.lab not in ("", self.lab.name):
            return False
        return any(name.lower() in copy.files for name in self.to_write)

    def why_none(self, folders: list[Copy], entries: list[Entry]) -> str:
        if others := sorted({copy.lab for copy in folders} - {"", self.lab.name}):
            return f"This holds {', '.join(others)}, and not {self.lab.name}."
        if checkouts_in(entries):
            return (
                f"This is a copy of the tutorial, with no work/{self.lab.name} in it."
            )
        names = [entry.name for entry in entries if entry.opener]
        held = one_line(", ".join(names[:20]), 100) or "no files"
        return f"No {' or '.join(sorted(self.to_write))} was found. It holds {held}."

    def read(
        self, upload: Upload, copy: Copy, entries: list[Entry], copies: list[Copy]
    ) -> Submission:
        usual = {name.lower(): name for name in [*self.starter, BRIEF]}
        files, notes = files_of(copy, entries, copies)
        files = {usual.get(name.lower(), name): data for name, data in files.items()}
        lab = self.lab.as_worked_on(files.get("agent.py", b""))
        if lab is not self.lab:
            found = Finder(lab).read(upload, copy, entries, copies)
            found.notes.append(f"judged as stage {lab.number}, whose code it has")
            return found
        found = Submission(upload.name, lab, files, notes)
        self.leave_out_strays(found)
        self.supply_missing(found)
        shape = shape_of({name: readable(data) for name, data in files.items()})
        if self.likeness.is_starter(shape):
            found.notes.insert(0, UNTOUCHED)
        if self.likeness.is_solution(shape):
            found.notes.insert(0, SOLUTION)
        return found

    def leave_out_strays(self, found: Submission) -> None:
        """A file that the agent does not import must not cost it every check."""
        code = b"\n".join(
            data for name, data in found.files.items() if name[-3:] == ".py"
        )
        imports = b" ".join(re.findall(rb"(?m)^\s*from \..*", code))
        imported = set(re.findall(r"\w+", imports.decode(errors="replace")))
        for name, data in list(found.files.items()):
            if name[-3:] == ".py" and name not in self.starter:
                is_used = name[:-3] in imported
                if not is_used and (name in LATER or not parses(data)):
                    del found.files[name]
                    found.notes.append(f"left out {name}")

    def supply_missing(self, found: Submission) -> None:
        """A student may well hand in only the file that they changed."""
        missing = {n: data for n, data in self.starter.items() if n not in found.files}
        found.files |= missing
        if names := [n for n in missing if n[0] != "_" and n != "script.py"]:
            which = ", ".join(names) if len(names) < 4 else f"{len(names)} files"
            found.notes.append(f"took {which} from the starter")


def folders_in(entries: list[Entry]) -> list[Copy]:
    """In a copy of the tutorial only a lab's folder counts, and no stage does."""
    grouped: dict[Place, dict[str, Entry]] = defaultdict(dict)
    for entry in sorted(entries, key=lambda entry: entry.modified):
        if entry.has_suffix(".py", ".md"):
            grouped[entry.place[:-1]][entry.name.lower()] = entry
    folders, checkouts = [], checkouts_in(entries)
    for place, files in grouped.items():
        copy = Copy(place, files)
        if (brief := files.get(BRIEF.lower())) and brief.size <= MAX_SOURCE:
            copy.lab = lab_of(brief.read())
        is_ours = any(place[: len(top)] == top for top in checkouts)
        if copy.lab or not is_ours or "work" in place:
            folders.append(copy)
    return folders


def lab_of(brief: bytes) -> str:
    """Empty if the student has put notes of their own in the brief's place."""
    name = named_in(brief.lstrip()[:200].partition(b"\n")[0])
    return name if name in all_labs() or RELEASE.encode() in brief else ""


def checkouts_in(entries: list[Entry]) -> set[Place]:
    lesson = (stages.NAMES[0], "README.md")
    return {entry.place[:-2] for entry in entries if entry.place[-2:] == lesson}


def files_of(
    copy: Copy, entries: list[Entry], copies: list[Copy]
) -> tuple[dict[str, bytes], list[str]]:
    """Its files, with those of its subfolders that are not other copies, and notes."""
    others = {other.place for other in copies} - {copy.place}
    own = [entry for entry in entries if entry.place[:-1] not in others]
    files, notes = files_in(copy.place, own)
    code = {name: len(data) for name, data in files.items() if name.endswith(".py")}
    for name, size in code.items():
        if size > MAX_SOURCE:
            raise Refused(f"{name} is over {MAX_SOURCE // 10**6} MB.")
    if sum(code.values()) > MAX_CODE:
        raise Refused(f"The lab's code is over {MAX_CODE // 10**6} MB.")
    return files, notes
