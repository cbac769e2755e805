"""The labs. Each is a TOML file that says how to derive a starter from its stage."""

import ast
import contextlib
import re
import textwrap
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.course.changes import readable
from shared.course.definitions import name_of
from shared.course.lab.verdict import Orders
from shared.errors import UsageError
from shared.files.diffs import lines_of
from shared.mock.chat import Run, Say

Files = dict[str, str]
Edit = dict[str, Any]  # docs/contributing.md lists the keys
KINDS = ["build", "write", "fix"]  # in the order in which they are best done
RELEASE = "Started with Pinocchio"  # and its version: the last line of a LAB.md


@dataclass
class Lab:
    name: str
    stage: Path
    title: str
    brief: str
    hints: list[str]
    fails: str  # the first check that the starter fails
    edits: list[Edit]  # from the solution to the starter
    # Where the solution is more than the stage: each file's source, and the wiring.
    adds: dict[str, str] = field(default_factory=dict)
    wiring: list[Edit] = field(default_factory=list)
    # The lab's scene: these runs, with these files added to the sample.
    runs: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    needs_shell: bool = False  # to show its point, so the live book cannot offer it
    symptom: str = ""  # on the screen with the bug, and not without
    weights: dict[str, float] = field(default_factory=dict)  # by check, or by stage
    on_path: bool = False  # It is the one lab that its stage's lesson sets.

    @property
    def number(self) -> int:
        return stages.number_of(self.stage)

    @property
    def address(self) -> str:
        """What names this lab on the command line."""
        return self.name

    @property
    def has_solution(self) -> bool:
        return True

    def as_worked_on(self, agent: bytes) -> "Lab":
        """The lab on the later stage that this agent.py is, if the lab fits that."""
        for stage in reversed(stages.STAGES[self.number :]):
            if own_imports((stage / "agent.py").read_bytes()) <= own_imports(agent):
                later = replace(self, stage=stage)
                with contextlib.suppress(UsageError):
                    later.starter()
                    return later
        return self

    def checks(self) -> list[Path]:
        """The lab's own checks, if it has any, and then the stages'."""
        own = stages.bundled("tests").glob(f"labs/{self.name.replace('-', '_')}.py")
        return [*own, *self.stage_checks()]

    def stage_checks(self) -> list[Path]:
        return sorted(stages.bundled("tests").glob("test_[1-5]_*.py"))[: self.number]

    def orders(self, **more: Any) -> Orders:
        given: list[str] = []
        with contextlib.suppress(UsageError):  # The stage has been edited.
            given = [x.strip() for x in "".join(self.starter().values()).splitlines()]
        return Orders(self.number, list(map(str, self.checks())), given, **more)

    def solution(self) -> Files:
        return self.edited(self.wiring)

    def starter(self) -> Files:
        given = [edit for edit in self.wiring if not edit.get("yours")]
        return self.edited(given + self.edits)

    def edited(self, edits: list[Edit]) -> Files:
        paths = sorted(set(self.stage.glob("*.py")) - {self.stage / "minimal.py"})
        files = {path.name: path.read_text(encoding="utf-8") for path in paths}
        for name, source in self.adds.items():  # Each lies below what it imports.
            text = (stages.ROOT / source).read_text(encoding="utf-8")
            files[name] = re.sub(r"(?m)^from \.+", "from .", text)
        for edit in edits:
            changed = applied(edit, files.get(edit["file"], ""))
            if changed is None:
                raise UsageError(
                    f"{self.stage.name}/{edit['file']} no longer fits {self.name}. "
                    "Restore the stage with git, or update the lab's TOML."
                )
            files[edit["file"]] = changed
        return files

    def scene(self) -> list[Run]:
        return [
            Run(
                run["caption"],
                [Say(line, otherwise=run.get("answer", "n")) for line in run["lines"]],
                run.get("flags", []),
                run.get("env", {}),
            )
            for run in self.runs
        ]


def own_imports(source: bytes) -> set[str]:
    """The files beside it that a module imports. It need not be valid Python."""
    return set(re.findall(r"(?m)^from \.(\w+) import", readable(source)))


def applied(edit: Edit, source: str) -> str | None:
    """The source after the edit, or None if the edit does not fit it."""
    if "text" in edit:
        return str(edit["text"])
    if "old" in edit:
        fits = source.count(edit["old"]) == 1
        return source.replace(edit["old"], edit["new"]) if fits else None
    name, lines = edit["function"], lines_of(source)
    if (node := definitions(source).get(name)) is None:
        return None
    start, body = node.lineno - 1, []  # A constant is just taken out.
    if isinstance(node, ast.FunctionDef):
        first, indent = node.body[0], " " * node.body[0].col_offset
        start = (node.returns and node.returns.end_lineno) or node.lineno
        start = (first.end_lineno or start) if ast.get_docstring(node) else start
        todo = textwrap.wrap(f"TODO: {edit['does']}", 86 - len(indent))
        body = [f"{indent}# {line}\n" for line in todo]
        body.append(f'{indent}raise NotImplementedError("{name}")\n')
    return "".join([*lines[:start], *body, *lines[node.end_lineno :]])


def definitions(source: str) -> dict[str, ast.stmt]:
    """Each function, method and constant, by a name such as Agent.run."""
    found: dict[str, ast.stmt] = {}
    for top in ast.parse(source).body:
        found[name_of(top)] = top
        if isinstance(top, ast.ClassDef):
            found |= {f"{top.name}.{name_of(node)}": node for node in top.body}
    return found


@cache
def all_labs() -> dict[str, Lab]:
    labs = {}
    for stage in stages.STAGES:
        for kind in KINDS:
            for path in sorted(stage.glob(f"labs/{kind}-*.toml")):
                fields = tomllib.loads(path.read_text(encoding="utf-8"))
                labs[path.stem] = Lab(path.stem, stage, **fields)
    return labs


def work_folder() -> Path:
    """Where labs are worked on: the same place from anywhere in a checkout or a lab."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if folder.parent.name == "work" and (folder / "LAB.md").is_file():
            return folder.parent
    return (stages.checkout_around(here) or here) / "work"


def write_files(folder: Path, files: Files) -> None:
    """Each is a new file, so whatever an old one was linked to stays as it is."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).unlink(missing_ok=True)
        (folder / name).write_bytes(as_bytes(text))


def as_bytes(text: str) -> bytes:
    """A lecturer's starter may have files that are not text."""
    return text.encode(errors="surrogateescape")
