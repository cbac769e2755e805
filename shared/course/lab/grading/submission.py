"""Finds the lab in what one student handed in, and reads its files into memory."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from shared.cli import stages
from shared.course.changes import MAX_SOURCE, readable
from shared.course.lab.catalogue import Lab
from shared.course.lab.folder import RELEASE, named_in
from shared.course.lab.grading.likeness import Likeness, digest, parses, shape_of
from shared.course.lab.grading.released import STAGES, STARTERS
from shared.course.lab.grading.roster import Upload
from shared.course.lab.grading.uploads import Entry, Place, Refused, with_zips_opened
from shared.course.lab.hiding import STORE, hide
from shared.text import one_line

BRIEF = "LAB.md"
SUFFIXES = (".py", ".md", ".txt", ".json", ".toml")
MAX_LAB = 5_000_000  # bytes, in the folder that is graded
MAX_COPIES = 10  # that are looked into, for one that has been worked on
# A name that every system can write, below folders that Python can import.
NO_DEVICE = r"(?!(con|prn|aux|nul|com\d|lpt\d)\b)"
PLAIN_PATH = re.compile(rf"(?i)({NO_DEVICE}\w+/)*{NO_DEVICE}\w[\w .-]*")
LATER = [added[0] for added in stages.ADDS]  # each makes a folder look like its stage

UNTOUCHED = "untouched starter"
SOLUTION = "equals the solution"
OLDER = "started with 0.1.0, and held to its checks"


@dataclass
class Submission:
    name: str
    files: dict[str, bytes] = field(default_factory=dict)
    is_older: bool = False
    notes: list[str] = field(default_factory=list)
    problem: str = ""  # why there is nothing to run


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
        newest = max(entry.modified for entry in self.files.values())
        return not self.lab, is_backup, len(self.place), -newest, self.place


class Finder:
    def __init__(self, lab: Lab) -> None:
        self.lab, self.likeness = lab, Likeness(lab)
        self.starter = {name: text.encode() for name, text in lab.starter().items()}
        self.store = hide(lab.starter(), lab.secrets()).get(STORE, "").encode()
        changed = lab.starter().items() - lab.edited([]).items()
        answered = {file for (file, _), _ in self.likeness.answer}
        self.to_write = answered or {name for name, _ in changed}

    def submission(self, upload: Upload) -> Submission:
        try:
            if upload.problem:
                raise Refused(upload.problem)
            return self.best_in(upload)
        except Refused as why:
            return Submission(upload.name, problem=str(why))

    def best_in(self, upload: Upload) -> Submission:
        entries, problems = with_zips_opened(upload.entries)
        entries = self.with_usual_name(entries)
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

    def with_usual_name(self, entries: list[Entry]) -> list[Entry]:
        """A lone file, such as ada.py, is the one file that the lab asks for."""
        code = [entry for entry in entries if entry.has_suffix(".py")]
        if len(code) != 1 or len(self.to_write) != 1 or code[0].name in self.starter:
            return entries
        renamed = replace(code[0], place=(*code[0].place[:-1], *self.to_write))
        return [renamed if entry is code[0] else entry for entry in entries]

    def is_the_lab(self, copy: Copy) -> bool:
        if copy.lab not in ("", self.lab.name):
            return False
        return bool({"agent.py", *map(str.lower, self.to_write)} & copy.files.keys())

    def why_none(self, folders: list[Copy], entries: list[Entry]) -> str:
        if others := sorted({copy.lab for copy in folders} - {"", self.lab.name}):
            return f"This holds {', '.join(others)}, and not {self.lab.name}."
        if checkouts_in(entries):
            return (
                f"This is a copy of the tutorial, with no work/{self.lab.name} in it."
            )
        names = [entry.name for entry in entries if entry.opener]
        held = one_line(", ".join(names[:20]), 100) or "no files"
        return f"No agent.py was found, in a folder or a zip. It holds {held}."

    def read(
        self, upload: Upload, copy: Copy, entries: list[Entry], copies: list[Copy]
    ) -> Submission:
        usual = {name.lower(): name for name in [*self.starter, STORE, BRIEF]}
        files = files_of(copy, entries, copies)
        files = {usual.get(name.lower(), name): data for name, data in files.items()}
        found = Submission(upload.name, files, self.is_older(files))
        self.leave_out_strays(found)
        if found.is_older:
            found.notes.append(OLDER)
        else:
            self.supply_missing(found)
        shape = shape_of({n: readable(d) for n, d in files.items() if n[-3:] == ".py"})
        known = digest(shape) if found.is_older else None
        if self.likeness.is_starter(shape) or known == STARTERS.get(self.lab.name, ""):
            found.notes.insert(0, UNTOUCHED)
        if self.likeness.is_solution(shape) or known in STAGES:
            found.notes.insert(0, SOLUTION)
        files[BRIEF] = b"" if found.is_older else RELEASE.encode()
        return found

    def is_older(self, files: dict[str, bytes]) -> bool:
        """Its code must agree, or deleting a line of the brief would drop checks."""
        if self.lab.name not in STARTERS or {"prompt.py", STORE} & files.keys():
            return False
        if BRIEF in files:
            return RELEASE.encode() not in files[BRIEF]
        return b"class Plan" in files.get("tools.py", b"")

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
        found.files.setdefault(STORE, self.store)
        if names := [
            name for name in missing if name[0] != "_" and name != "script.py"
        ]:
            found.notes.append(f"took {', '.join(names)} from the starter")


def folders_in(entries: list[Entry]) -> list[Copy]:
    """In a copy of the tutorial only a lab's folder counts, and no stage does."""
    grouped: dict[Place, dict[str, Entry]] = defaultdict(dict)
    for entry in sorted(entries, key=lambda entry: entry.modified):
        if entry.has_suffix(*SUFFIXES):
            grouped[entry.place[:-1]][entry.name.lower()] = entry
    folders, checkouts = [], checkouts_in(entries)
    for place, files in grouped.items():
        copy = Copy(place, files)
        if (brief := files.get(BRIEF.lower())) and brief.size <= MAX_SOURCE:
            copy.lab = lab_of(brief.read())
        is_ours = (
            any(is_within(place, top) for top in checkouts) and "work" not in place
        )
        if copy.lab or not is_ours:
            folders.append(copy)
    return folders


def lab_of(brief: bytes) -> str:
    """Empty if the student has put notes of their own in the brief's place."""
    name = named_in(brief.lstrip()[:200].partition(b"\n")[0])
    return name if name in STARTERS or RELEASE.encode() in brief else ""


def checkouts_in(entries: list[Entry]) -> set[Place]:
    lesson = (stages.NAMES[0], "README.md")
    return {entry.place[:-2] for entry in entries if entry.place[-2:] == lesson}


def is_within(place: Place, folder: Place) -> bool:
    return place[: len(folder)] == folder


def files_of(copy: Copy, entries: list[Entry], copies: list[Copy]) -> dict[str, bytes]:
    """Its code and text, with those of its subfolders that are not other copies."""
    others = {other.place for other in copies} - {copy.place}
    chosen = {}
    for entry in sorted(entries, key=lambda entry: entry.modified):
        name = "/".join(entry.place[len(copy.place) :])
        if not is_within(entry.place, copy.place) or entry.place[:-1] in others:
            continue
        if entry.has_suffix(".py") and entry.size > MAX_SOURCE:
            raise Refused(f"{name} is over {MAX_SOURCE // 10**6} MB.")
        is_plain = len(name) < 100 and PLAIN_PATH.fullmatch(name)
        if entry.has_suffix(*SUFFIXES) and entry.size <= MAX_SOURCE and is_plain:
            chosen[name] = entry
    if sum(entry.size for entry in chosen.values()) > MAX_LAB:
        raise Refused(f"The lab's code and text are over {MAX_LAB // 10**6} MB.")
    return {name: entry.read() for name, entry in chosen.items()}
