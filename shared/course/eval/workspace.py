"""A temporary copy of a task's files, where commands and the check are confined."""

import contextlib
import itertools
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from shared.commands import process, sandbox
from shared.course.eval.task import OURS, Task, files_in
from shared.course.player import child_environment
from shared.llm.providers import KEY_VARIABLES
from shared.text import one_line

CHECKS = Path(__file__).resolve().with_name("checks.py")
CHECK_SECONDS = 60


@dataclass
class Workspace:
    task: Task
    path: Path
    sandboxed: bool

    def confined(self, argv: Sequence[str], *readable: Path) -> list[str]:
        if not self.sandboxed:
            return list(argv)
        return sandbox.wrap(argv, self.path, readable, [OURS, self.task.folder])

    def environment(self) -> dict[str, str]:
        """For commands. The sandbox would be little use if they saw every token."""
        env = child_environment()
        if self.sandboxed:
            env = {"PATH": env["PATH"], "LANG": "C.UTF-8"}
        for name in [*KEY_VARIABLES, "PYTHONPATH"]:
            env.pop(name, None)
        # Python would trust its cache after an edit of the same size in one second.
        return env | {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONHASHSEED": "0"}

    def problem(self, answer: str) -> str:
        """Why the task's check fails. Empty if it passes."""
        changed = self.task.changed(self.path)
        given = {"check": self.task.check, "answer": answer, "changed": changed}
        given["original"] = files_in(self.task.folder / "files")
        python = [sys.executable, "-I", "-B", "-X", "utf8"]
        argv = self.confined([*python, str(CHECKS)], CHECKS)
        self.path.mkdir(exist_ok=True)  # With no sandbox, a command can remove it.
        with tempfile.TemporaryFile() as stdin:
            stdin.write(json.dumps(given).encode())
            stdin.seek(0)
            env = self.environment()
            check = process.run(argv, self.path, env, CHECK_SECONDS, stdin)
        if check.status is None:
            return f"The check still ran after {CHECK_SECONDS} s."
        if check.status == 0:
            return ""
        said = one_line(check.errors.strip() or check.output, 300)
        return said or f"The check ended with status {check.status}."


@contextlib.contextmanager
def copy_of(task: Task, sandboxed: bool) -> Iterator[Workspace]:
    parent = first_free_folder()
    try:
        (parent / "project").mkdir()
        task.copy("files", parent / "project")
        yield Workspace(task, parent / "project", sandboxed)
    finally:
        shutil.rmtree(parent, ignore_errors=True)


def first_free_folder() -> Path:
    """Not a random name: a model sees it in tracebacks, and its reply would vary."""
    temporary = os.path.realpath(tempfile.gettempdir())
    for number in itertools.count(1):
        folder = Path(temporary, f"pinocchio-eval-{number}")
        with contextlib.suppress(FileExistsError):
            folder.mkdir(mode=0o700)
            break
    return folder


def flaw_in(task: Task, sandboxed: bool) -> str:
    """Empty if the task fails untouched and passes with its known fix."""
    with copy_of(task, sandboxed) as workspace:
        if not workspace.problem(""):
            return "Its check passes when nothing has been done."
    if not task.answer and not (task.folder / "fix").is_dir():
        return "It has no known fix. Add fix/ or answer.txt."
    with copy_of(task, sandboxed) as workspace:
        task.copy("fix", workspace.path)
        problem = workspace.problem(task.answer)
    return problem and f"Its known fix fails: {problem}"
