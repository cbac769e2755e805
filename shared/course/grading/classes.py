"""Splits what a course site or a lecturer has gathered into one upload for each row."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath

from shared.course.grading.names import (
    CANVAS,
    FILLER,
    MOODLE,
    SiteName,
    site_name,
    stem,
    words,
)
from shared.course.grading.uploads import (
    OUTSIDE,
    Entry,
    Refused,
    listing,
    with_contents,
)

ARCHIVES = (".zip", ".rar", ".7z", ".tar", ".gz", ".tgz")
PROSE = {".md", ".txt", ".csv"}


@dataclass
class Upload:
    """All that one student handed in."""

    name: str
    entries: list[Entry] = field(default_factory=list)
    aliases: list[str] = field(default_factory=list)  # that may also say whose it is
    id: str = ""  # on the roster
    is_stranger: bool = False  # The roster does not say whose it is.
    notes: list[str] = field(default_factory=list)


@dataclass
class Item:
    """A file, or a folder with all that is below it. Each place begins at its name."""

    entries: list[Entry]

    @property
    def name(self) -> str:
        return self.entries[0].place[0]

    @property
    def is_file(self) -> bool:
        return all(entry.opener and not entry.place[1:] for entry in self.entries)

    def contents(self, file: str = "") -> list[Entry]:
        """A folder's contents, or else the file, which may be given another name."""
        top = (file or self.name,) if file or self.is_file else ()
        moved = [replace(entry, place=top + entry.place[1:]) for entry in self.entries]
        return [entry for entry in moved if entry.place]


def items_in(entries: list[Entry]) -> list[Item]:
    grouped = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.place[0].casefold()):
        grouped[entry.place[0]].append(entry)
    return [Item(group) for group in grouped.values()]


@dataclass
class Sorter:
    usual: Collection[str]  # the names of the files that a student's folder has
    topics: Collection[str] = ()  # names of folders that are never a student's
    strays: list[str] = field(default_factory=list)
    ids: Collection[str] = ()  # on the roster

    def uploads(self, paths: list[Path], one_each: bool) -> list[Upload]:
        given, found = [], []
        for path in paths:
            item, inside = Item(with_contents(path)), []
            if not one_each and not site_name(MOODLE, item.name):
                with contextlib.suppress(Refused):  # Its row will say why.
                    inside = listing(path)
            within = self.found_in(item, inside, guess=len(paths) == 1)
            for upload in within if len(paths) > 1 else []:  # No one poses as another.
                upload.name = f"{stem(item.name)}/{upload.name}"
            given += [] if within else [item]
            found += within
        return self.by_student(given, has_strays=len(paths) > 1) + found

    def found_in(self, whole: Item, entries: list[Entry], guess: bool) -> list[Upload]:
        """Goes down to a class, or to the one student in it. Without `guess`, only a
        site's names tell. Empty if `whole` is one student's, and is named for them."""
        names, strays = [stem(whole.name)], list[str]()
        while items := items_in(entries):
            if len(self.site_names(items)) > len(items) / 2 or (
                guess and self.is_class(items)
            ):
                self.strays += strays
                return self.by_student(items, has_strays=True)
            others = [item for item in items if not self.is_stray(item)]
            if len(others) != 1 or any(map(self.is_loose, items)):
                break
            strays += [item.name for item in items if item is not others[0]]
            if self.names_someone(others[0].name):
                names.append(stem(others[0].name))
            entries = [] if others[0].is_file else others[0].contents()
        inner = [name for name in names if name != names[0]]
        if not inner or not guess:
            return []
        self.strays += strays
        return [Upload(inner[0], whole.contents(), names)]

    def is_class(self, items: list[Item]) -> bool:
        if any(map(self.is_loose, items)):  # Its folders may be parts of one's work.
            copies = [item.name for item in items if self.holds_a_copy(item)]
            return sum(map(self.names_someone, copies)) > 1
        work = [
            item.name
            for item in items
            if any(self.is_work(entry.name) and entry.opener for entry in item.entries)
        ]
        if sum(name.split(".")[0] not in self.topics for name in work) > 1:
            return True
        others = [item for item in items if not self.is_stray(item)]
        return len(others) > 1 and any(map(self.names_someone, work))

    def by_student(self, items: list[Item], has_strays: bool) -> list[Upload]:
        sites, found = self.site_names(items), dict[object, Upload]()
        for number, item in enumerate(items):
            if site := sites.get(item.name):
                upload = found.setdefault(site.account, Upload(site.account))
                upload.entries += item.contents(site.file)
            elif has_strays and self.is_stray(item):
                self.strays.append(item.name)
            else:
                found[number] = Upload(stem(item.name), item.contents())
        return list(found.values())

    def site_names(self, items: list[Item]) -> dict[str, SiteName]:
        """Moodle's names are unmistakable. But lab_1_20261111_ada.zip fits Canvas's
        pattern, so that is believed only where the rest bears it out."""
        moodle, canvas = {}, defaultdict[str, dict[str, SiteName]](dict)
        for item in items:
            if site := site_name(MOODLE, item.name):
                moodle[item.name] = site
            elif item.is_file and (site := site_name(CANVAS, item.name)):
                # The roster may hold Canvas's own number for the student.
                numbers = set(re.findall(r"\d{4,}", item.name.removesuffix(site.file)))
                if not any(n in self.ids and n not in site.account for n in numbers):
                    canvas[site.account][item.name] = site
        believed: dict[str, SiteName] = {}
        for sites in canvas.values():
            files = [site.file for site in sites.values()]
            if self.is_one_copy(files, may_have_helpers=len(canvas) > 1):
                believed |= sites
        return moodle | (believed if len(believed) > max(len(items) / 2, 1) else {})

    def is_one_copy(self, files: list[str], may_have_helpers: bool) -> bool:
        usual = [file for file in files if self.is_work(file) and file in self.usual]
        others = [file for file in files if self.is_work(file) and file not in usual]
        if usual and may_have_helpers:
            others = [file for file in others if file.lower().endswith(ARCHIVES)]
        return len(usual) == len(set(usual)) and len(others) <= 1

    def names_someone(self, name: str) -> bool:
        """False for a name such as `src`, `week 2` or the lab's own."""
        return not all(map(FILLER.fullmatch, words(stem(name), self.topics)))

    def holds_a_copy(self, item: Item) -> bool:
        return any(
            entry.has_suffix(*ARCHIVES)
            or (entry.place[1:] and entry.name in self.usual)
            for entry in item.entries
        )

    def is_work(self, name: str) -> bool:
        code = {PurePath(usual).suffix for usual in self.usual} - PROSE
        return name.lower().endswith((*ARCHIVES, *(code or [""])))

    def is_loose(self, item: Item) -> bool:
        """It shows that the folder around it is, or begins with, someone's work."""
        return item.name == OUTSIDE or (
            item.is_file and item.name.lower() in self.usual
        )

    def is_stray(self, item: Item) -> bool:
        """A file among the submissions, such as a receipt, that names no student."""
        return item.is_file and (self.is_loose(item) or not self.is_work(item.name))
