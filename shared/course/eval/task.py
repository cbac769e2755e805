"""A task is a folder: a request, the files to start from, a check and a known fix."""

import filecmp
import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from shared.errors import UsageError
from shared.files.disk import expand_home

OURS = Path(__file__).resolve().parent / "tasks"
MAX_REQUEST = 10_000  # characters
MAX_FILES, MAX_BYTES = 1_000, 10_000_000


@dataclass
class Task:
    folder: Path
    request: str
    check: str  # the source of check.py
    answer: str  # a final answer that is right, where the request is a question

    @property
    def name(self) -> str:
        return self.folder.name

    def copy(self, part: str, workspace: Path) -> None:
        """Lay `files` or `fix` over the workspace."""
        for name in files_in(self.folder / part):
            source, target = self.folder / part / name, workspace / name
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, target)
            target.chmod(source.stat().st_mode | 0o600)  # Ours may be read-only.

    def changed(self, workspace: Path) -> list[str]:
        """Which of the task's files differ in the workspace, or are gone."""
        start = self.folder / "files"
        filecmp.clear_cache()
        _, differ, gone = filecmp.cmpfiles(start, workspace, files_in(start), False)
        return sorted(differ + gone)


def choose(names: Sequence[str]) -> list[Task]:
    """Each name is one of ours, a task's folder, or a folder of such folders."""
    folders = [folder for name in names for folder in locate(name)] or tasks_in(OURS)
    chosen: dict[str, Task] = {}
    for folder in dict.fromkeys(folders):
        if folder.name.lower() in chosen:
            raise UsageError(f"Two tasks are called {folder.name}. Rename one folder.")
        chosen[folder.name.lower()] = load(folder)
    return list(chosen.values())


def locate(name: str) -> list[Path]:
    ours = {folder.name: folder for folder in tasks_in(OURS)}
    if name.lower() in ours:
        return [ours[name.lower()]]
    folder = Path(expand_home(name))
    if not name or not os.path.isdir(folder):
        known = ", ".join(ours)
        raise UsageError(f"There is no task '{name}'. Name a folder, or use {known}.")
    folder = folder.resolve()
    return [folder] if is_task(folder) else tasks_in(folder) or [folder]


def is_task(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in ("request.txt", "check.py"))


def tasks_in(folder: Path) -> list[Path]:
    return sorted(filter(is_task, folder.iterdir()))


def load(folder: Path) -> Task:
    for name in ("request.txt", "check.py"):
        if not (folder / name).is_file():
            needs = "A task needs request.txt and check.py"
            raise UsageError(f"{folder} has no {name}. {needs}: see docs/eval.md.")
    request, check = text_in(folder / "request.txt"), text_in(folder / "check.py")
    if len(request) > MAX_REQUEST:
        raise UsageError(
            f"Keep {folder / 'request.txt'} to {MAX_REQUEST:,} characters."
        )
    try:
        compile(check, "check.py", "exec")
    except SyntaxError as error:
        place = f"line {error.lineno} of {folder / 'check.py'}"
        raise UsageError(f"Fix {place}: {error.msg}.") from None
    files_in(folder / "files")  # A task that is too large is refused before any run.
    known = folder / "answer.txt"
    return Task(
        folder, request.strip(), check, text_in(known) if known.exists() else ""
    )


def text_in(path: Path) -> str:
    """The text of a file that a user wrote, which must have some."""
    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UsageError(f"{path} is not a text file of at most 10 MB. Name one.")
    try:
        text = path.read_text(encoding="utf-8-sig")
        if "\0" in text:
            raise UnicodeError
    except UnicodeError:
        raise UsageError(f"{path} is not UTF-8. Save it as UTF-8.") from None
    if not text.strip():
        raise UsageError(f"{path} is empty. Write its text first.")
    return text


def files_in(folder: Path) -> list[str]:
    """Relative names. Installing compiles our tasks' files, so that is left out."""
    names, size = [], 0
    for path in folder.rglob("*"):
        name = path.relative_to(folder)
        if path.is_file() and "__pycache__" not in name.parts:
            names.append(name.as_posix())
            size += path.stat().st_size
        if len(names) > MAX_FILES or size > MAX_BYTES:
            raise UsageError(
                f"{folder} has over 1,000 files or 10 MB. Make it smaller."
            )
    return sorted(names)
