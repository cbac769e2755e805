"""Works out whose files are whose, in what a course site or a lecturer has gathered."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from shared.course.grading.uploads import OUTSIDE, Entry, Refused, listing, tidy

MOODLE = r"(?P<who>.+)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)"
CANVAS = (  # The name is missing if marking is anonymous, and may be a group's.
    r"(?:(?=(?:LATE_)?anon_)|(?P<who>.+?)_)(?:LATE_|late_)?"
    r"(?P<id>\d+|anon_[^\W_]{5})_(?:(?:\d{4,}_)+|(?=(?:text|link)\.html$))(?P<file>.+)"
)
SENT_AGAIN = r"-\d+(?=\.\w+$)"  # Canvas renames a second agent.py to agent-1.py.
ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")


@dataclass
class Upload:
    """All that one student handed in."""

    name: str
    entries: list[Entry] = field(default_factory=list)
    problem: str = ""
    id: str = ""  # on the roster
    is_stranger: bool = False  # The roster does not say whose it is.
    notes: list[str] = field(default_factory=list)


@dataclass
class Sorter:
    usual: Collection[str]  # the names of the files that a student's folder has
    topics: Collection[str] = ()  # names of folders that are never a student's
    strays: list[str] = field(default_factory=list)

    def uploads(self, paths: list[Path], one_each: bool) -> Iterator[Upload]:
        for path in paths:
            name = student_and_file(tidy(path.resolve().name))[0]
            try:
                entries = listing(path)
            except Refused as why:
                yield Upload(name, problem=str(why))
                continue
            if len(paths) > 1 and path.is_file() and self.is_stray(path.name):
                self.strays.append(path.name)
                continue
            found = [] if one_each else self.class_in(entries, guess=len(paths) == 1)
            for upload in found:
                if len(paths) > 1 and upload.name != name:  # No one poses as another.
                    upload.name = f"{name}/{upload.name}"
            yield from found or [Upload(name, entries)]

    def class_in(self, entries: list[Entry], guess: bool) -> list[Upload]:
        """Empty for one student's work. Without `guess`, only a site's names tell."""
        while entries:
            names = {entry.place[0] for entry in entries}
            loose = [name for name in names if name.lower() in self.usual]
            if sum(map(bool, map(site_name, names))) > len(names) / 2:
                return self.by_student(entries)
            if len(names) > 1 or loose or OUTSIDE in names:
                work = [e.place for e in entries if self.is_work(e.name) and e.opener]
                if loose:  # Other files beside them may be the same student's.
                    work = [p for p in work if p[1:] or p[0].endswith(ARCHIVES)]
                people = {p[0] for p in work if p[0].split(".")[0] not in self.topics}
                is_class = guess and len(people) > max(len(loose), 1)
                return self.by_student(entries) if is_class else []
            entries = [replace(e, place=e.place[1:]) for e in entries if e.place[1:]]
        return []

    def is_work(self, name: str) -> bool:
        code = {PurePath(usual).suffix for usual in self.usual} - {
            ".md",
            ".txt",
            ".csv",
        }
        return name.lower().endswith((*ARCHIVES, *(code or [""])))

    def is_stray(self, name: str) -> bool:
        """A file among the submissions, such as a receipt, that names no student."""
        return not site_name(name) and (name in self.usual or not self.is_work(name))

    def by_student(self, entries: list[Entry]) -> list[Upload]:
        found: dict[str, Upload] = {}
        for entry in entries:
            top, *below = entry.place
            name, file = student_and_file(top)
            if site_name(top):
                upload, below = found.setdefault(name, Upload(name)), [*file, *below]
            elif below or not entry.opener or not self.is_stray(top):
                upload, below = found.setdefault(top, Upload(name)), below or file
            else:
                self.strays.append(top)
                continue
            if below:
                upload.entries.append(replace(entry, place=tuple(below)))
        return sorted(found.values(), key=lambda upload: upload.name.casefold())


def student_and_file(name: str) -> tuple[str, list[str]]:
    """Whose a file or folder is, and what the student had called it, if anything."""
    if not (found := site_name(name)):
        return re.sub(r"(?i)(?<=.)\.(zip|py|m?js)$", "", name), [name]
    who = f"{found['who']} ({found['id']})" if found["who"] else found["id"]
    return who, [re.sub(SENT_AGAIN, "", found["file"])] if found["file"] else []


def site_name(name: str) -> re.Match[str] | None:
    return re.fullmatch(MOODLE, name) or re.fullmatch(CANVAS, name)
