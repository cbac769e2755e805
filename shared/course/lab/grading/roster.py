"""Works out whose files are whose, in what a course site or a lecturer has gathered."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from shared.course.lab.catalogue import Lab, all_labs
from shared.course.lab.grading.uploads import OUTSIDE, Entry, Refused, listing, tidy

MOODLE = r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"
CANVAS = r"(?P<who>[^_]+)_(?:LATE_|late_)?(?P<id>\d+)_\d{4,}_(?P<file>.+)"
SENT_AGAIN = r"-\d+(?=\.(py|md)$)"  # Canvas renames a second agent.py to agent-1.py.
ONE_PERSONS = {"agent.py", "lab.md", "pyproject.toml"}
NOBODYS = (".csv", ".json", ".yml", "thumbs.db", "desktop.ini")


@dataclass
class Upload:
    """All that one student handed in."""

    name: str
    entries: list[Entry] = field(default_factory=list)
    problem: str = ""


def uploads(paths: list[Path], lab: Lab, one_each: bool) -> Iterator[Upload]:
    for path in paths:
        name = student_and_file(tidy(path.resolve().name))[0]
        try:
            entries = listing(path)
        except Refused as why:
            yield Upload(name, problem=str(why))
            continue
        found = [] if one_each else class_in(entries, lab, guess=len(paths) == 1)
        for upload in found:
            if len(paths) > 1 and upload.name != name:  # Nobody can pose as another.
                upload.name = f"{name}/{upload.name}"
        yield from found or [Upload(name, entries)]


def class_in(entries: list[Entry], lab: Lab, guess: bool) -> list[Upload]:
    """Empty for one student's work. Without `guess`, only a site's names tell."""
    while entries:
        names = {entry.place[0] for entry in entries}
        if ONE_PERSONS & set(map(str.lower, names)):
            break
        if sum(map(bool, map(site_name, names))) > len(names) / 2:
            return by_student(entries)
        if len(names) > 1:
            holders = {e.place[0] for e in entries if e.has_suffix(".py", ".zip")}
            labs = {lab.name, *all_labs()}
            people = [name for name in holders if name.split(".")[0] not in labs]
            return by_student(entries) if guess and len(people) > 1 else []
        if OUTSIDE in names:
            break
        entries = [replace(e, place=e.place[1:]) for e in entries if e.place[1:]]
    return []


def by_student(entries: list[Entry]) -> list[Upload]:
    found: dict[str, Upload] = {}
    for entry in entries:
        top, *below = entry.place
        name, file = student_and_file(top)
        if site_name(top):
            upload, below = found.setdefault(name, Upload(name)), [*file, *below]
        elif below or not entry.has_suffix(*NOBODYS):
            upload, below = found.setdefault(top, Upload(name)), below or file
        else:
            continue
        if below:
            upload.entries.append(replace(entry, place=tuple(below)))
    return sorted(found.values(), key=lambda upload: upload.name.casefold())


def student_and_file(name: str) -> tuple[str, list[str]]:
    """Whose a file or folder is, and what the student had called it, if anything."""
    if not (found := site_name(name)):
        return re.sub(r"(?i)(?<=.)\.(zip|py)$", "", name), [name]
    file = re.sub(SENT_AGAIN, "", found["file"])
    return f"{found['who']} ({found['id']})", [file] if file else []


def site_name(name: str) -> re.Match[str] | None:
    return re.fullmatch(MOODLE, name) or re.fullmatch(CANVAS, name)
