"""The labs. Each is a TOML file that says how to derive a starter from its stage."""

import ast
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.course.definitions import pieces, text_of
from shared.diffs import lines_of
from shared.errors import UsageError
from shared.mock.chat import Run, Say


@dataclass
class Lab:
    name: str
    stage: Path
    title: str
    brief: str
    hints: list[str]
    fails: str  # the first check that the starter fails
    # Each has a `file`, and then `old` and `new`, or a `function` and a `todo`.
    edits: list[dict[str, Any]]
    # A fix lab shows its bug: these runs, with these files added to the sample.
    runs: list[dict[str, Any]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)
    symptom: str = ""  # on the screen with the bug, and not without

    @property
    def number(self) -> int:
        return stages.number_of(self.stage)

    def solution(self) -> dict[str, str]:
        paths = sorted(self.stage.glob("*.py"))
        return {path.name: path.read_text(encoding="utf-8") for path in paths}

    def starter(self) -> dict[str, str]:
        files = self.solution()
        for edit in self.edits:
            source = files[edit["file"]]
            if "function" in edit:
                files[edit["file"]] = self.undo(source, edit)
                continue
            if source.count(edit["old"]) != 1:
                cure = "Restore the stage with git, or update the lab's TOML."
                where = f"{self.stage.name}/{edit['file']}"
                raise UsageError(f"{where} no longer fits {self.name}. {cure}")
            files[edit["file"]] = source.replace(edit["old"], edit["new"])
        return files

    def undo(self, source: str, edit: dict[str, Any]) -> str:
        """Give a function the previous stage's body, or else none, and a TODO."""
        name, lines = edit["function"], lines_of(source)
        piece = pieces(edit["file"], source).get(name)
        if piece is None or not isinstance(piece.node, ast.FunctionDef):
            where = f"{self.stage.name}/{edit['file']}"
            raise UsageError(f"{where} has lost {name}. Restore the stage with git.")
        start = body_start(piece.node)
        indent = " " * piece.node.body[0].col_offset
        todo = textwrap.wrap(f"TODO: {edit['todo']}", 78 - len(indent))
        body = "".join(f"{indent}# {line}\n" for line in todo)
        if edit.get("from_previous_stage"):
            path = stages.STAGES[self.number - 2] / edit["file"]
            earlier = path.read_text(encoding="utf-8")
            old = pieces(edit["file"], earlier)[name]
            assert isinstance(old.node, ast.FunctionDef)
            old.start = body_start(old.node)
            body += text_of(earlier, old)
        else:
            body += f'{indent}raise NotImplementedError("{name}")\n'
        return "".join([*lines[:start], body, *lines[piece.end :]])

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


def body_start(node: ast.FunctionDef) -> int:
    """The index of the first line after the signature and the docstring."""
    first = node.body[0]
    above = first if ast.get_docstring(node) else node.returns
    return (above and above.end_lineno) or first.lineno - 1


def all_labs() -> dict[str, Lab]:
    labs = {}
    for stage in stages.STAGES:
        for path in sorted(stage.glob("labs/*.toml")):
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


def write_files(folder: Path, files: dict[str, str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
