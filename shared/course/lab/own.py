"""A lecturer's own lab: a folder outside the repository. docs/grading.md shows one."""

import os
import re
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.course.changes import readable
from shared.course.grading.uploads import listing
from shared.course.lab.catalogue import Files, Lab, all_labs, write_files
from shared.errors import UsageError
from shared.files.disk import expand_home

DEFINITION, CHECKS, PRIVATE = "lab.toml", "checks.py", "private_checks.py"
KEPT = ".lab"  # in a student's folder: the handout that it was started from
TEXT_KEYS = ["name", "stage", "title", "brief"]
EDIT_SHAPES = [{"file", "old", "new"}, {"file", "function", "does"}]


@dataclass
class OwnLab(Lab):
    home: Path = Path()

    @property
    def address(self) -> str:
        return str(self.home)

    @property
    def has_solution(self) -> bool:
        return bool(self.files_in("solution"))

    def checks(self) -> list[Path]:
        own = [self.home / CHECKS, self.home / PRIVATE]
        return [*filter(Path.is_file, own), *self.stage_checks()]

    def starter(self) -> Files:
        return self.edited(self.edits) | self.files_in("starter")

    def solution(self) -> Files:
        if not self.has_solution:
            raise UsageError(f"{self.name} came with no solution.")
        return self.starter() | self.files_in("solution")

    def files_in(self, folder: str) -> Files:
        files, top = {}, self.home / folder
        for entry in [e for e in listing(top) if e.opener] if top.is_dir() else []:
            text = entry.read().decode(errors="surrogateescape")
            is_code = entry.has_suffix(".py")
            files["/".join(entry.place)] = readable(entry.read()) if is_code else text
        return files

    def copy(self, target: Path, private: bool = False) -> None:
        """What a student may see and, if asked, the private checks. No solution."""
        if target.resolve() == self.home:
            return
        starter = self.files_in("starter")
        shutil.rmtree(target / "starter", ignore_errors=True)
        target.mkdir(parents=True, exist_ok=True)
        write_files(target / "starter", starter)
        for name in [DEFINITION, CHECKS, *([PRIVATE] if private else [])]:
            (target / name).unlink(missing_ok=True)
            if (self.home / name).is_file():
                data = (self.home / name).read_bytes()
                if name == DEFINITION:  # Its weights name the private checks.
                    data = re.sub(rb"(?ms)^\[weights\].*?(?=^\[|\Z)", b"", data)
                (target / name).write_bytes(data)


def is_own_lab(path: Path) -> bool:
    return os.path.isfile(path / DEFINITION)


def lab_at(address: str) -> Lab:
    """One of our labs by its name, or a lecturer's by the path of its folder."""
    if lab := all_labs().get(address.lower()):
        return lab
    if is_own_lab(path := Path(expand_home(address))):
        return load(path)
    raise UsageError(
        f"'{address}' is neither a lab that `pinocchio lab` lists, nor a folder "
        f"with a {DEFINITION}."
    )


def load(home: Path) -> OwnLab:
    try:
        fields = tomllib.loads((home / DEFINITION).read_text(encoding="utf-8-sig"))
        check_fields(fields)
        fields["stage"] = stages.find(fields["stage"])
    except (ValueError, UsageError) as error:
        raise UsageError(f"{home / DEFINITION}: {error}") from None
    fields["brief"] = fields["brief"].strip() + "\n"
    fields = {"hints": [], "edits": [], **fields}
    return OwnLab(**fields, fails="", home=home.resolve())


def check_fields(fields: dict[str, Any]) -> None:
    known = [*TEXT_KEYS, "hints", "edits", "weights"]
    if unknown := [key for key in fields if key not in known]:
        raise ValueError(f"'{unknown[0]}' is not a key. Use {', '.join(known)}.")
    for key in TEXT_KEYS:
        if not isinstance(fields.get(key), str):
            raise ValueError(f'it needs a line such as {key} = "...", above any edits.')
    if not re.fullmatch(r"[a-z][a-z0-9-]+", fields["name"]):
        raise ValueError("write the name in small letters, digits and hyphens.")
    if fields["name"] in all_labs():
        raise ValueError(f"{fields['name']} is one of our labs. Choose another name.")
    hints, edits = fields.get("hints", []), fields.get("edits", [])
    if not isinstance(hints, list) or not all(isinstance(h, str) for h in hints):
        raise ValueError("hints must be a list of strings.")
    if not isinstance(fields.get("weights", {}), dict):
        raise ValueError("write [weights] on a line, and each weight below it.")
    if not isinstance(edits, list) or not all(map(is_edit, edits)):
        raise ValueError(
            "each of the [[edits]] needs the strings file, old and new, or else file, "
            "function and does, and nothing more."
        )


def is_edit(edit: object) -> bool:
    if not isinstance(edit, dict) or set(edit) not in EDIT_SHAPES:
        return False
    return all(isinstance(value, str) for value in edit.values())
