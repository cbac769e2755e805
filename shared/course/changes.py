"""What differs between two folders, as data. The screen and the book both draw it."""

import ast
import contextlib
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from shared.cli import stages
from shared.course.definitions import Piece, pieces
from shared.errors import UsageError
from shared.files.diffs import lines_of, unified

MAX_SOURCE = 1_000_000  # bytes
MINIMAL = "minimal.py"
NOT_THE_AGENT = ("script.py", MINIMAL)  # the mock's rules, and a program of its own
ORDER = [name for added in stages.ADDS for name in added]


@dataclass
class Line:
    mark: str  # "+", "-" or " "
    old: int | None  # its index in each file
    new: int | None


@dataclass
class Change:
    file: str
    before: str
    after: str

    def lines(self, old: Piece | None, new: Piece | None) -> list[Line]:
        """Both versions of one piece, merged."""
        left = range(old.start, old.end) if old else range(0)
        right = range(new.start, new.end) if new else range(0)
        a = lines_of(self.before)[left.start : left.stop]
        b = lines_of(self.after)[right.start : right.stop]
        lines = []
        for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes():
            if tag == "equal":
                pairs = zip(left[i:j], right[k:m], strict=True)
                lines += [Line(" ", x, y) for x, y in pairs]
            else:
                lines += [Line("-", x, None) for x in left[i:j]]
                lines += [Line("+", None, y) for y in right[k:m]]
        return lines

    def text(self, line: Line) -> str:
        source, index = (
            (self.before, line.old) if line.new is None else (self.after, line.new)
        )
        return lines_of(source)[index or 0].removesuffix("\n")


@dataclass
class Hunk:
    """The change to one function, or to the top of a file or a class."""

    change: Change
    name: str
    lines: list[Line] = field(default_factory=list)

    @property
    def title(self) -> str:
        file = self.change.file
        return f"{file}: {'the top' if self.name == file else self.name}"

    def as_text(self) -> list[str]:
        return [line.mark + self.change.text(line) for line in self.lines]

    def sides(self) -> list[tuple[list[Line], list[Line]]]:
        """For two columns: each stretch that was removed, beside what replaced it."""
        stretches = []
        for _, group in groupby(self.lines, key=lambda line: line.mark == " "):
            lines = list(group)
            old = [line for line in lines if line.mark != "+"]
            stretches.append((old, [line for line in lines if line.mark != "-"]))
        return stretches


def sources(folder: Path | None) -> dict[str, bytes]:
    """An agent's own files, `agent.py` first."""
    found = {}
    paths = sorted(folder.glob("*.py")) if folder else []
    for path in sorted(paths, key=lambda p: [*ORDER, p.name].index(p.name)):
        is_ours = path.name not in NOT_THE_AGENT and path.name[0] not in "_."
        if is_ours and path.is_file():
            if path.stat().st_size > MAX_SOURCE:
                raise UsageError(f"{path} is over 1 MB. Move it out of the folder.")
            found[path.name] = path.read_bytes()
    return found


def changes(a: Path | None, b: Path) -> list[Change]:
    """However an editor saved them: a BOM and line ends are no change."""
    old, new = sources(a), sources(b)
    found = []
    for name in new | old:
        before, after = (readable(side.get(name, b"")) for side in (old, new))
        if before != after:
            found.append(Change(name, before, after))
    return found


def minimal(a: Path | None, b: Path) -> Change:
    """From one stage's minimal agent to another's."""
    before = readable((a / MINIMAL).read_bytes()) if a else ""
    return Change(MINIMAL, before, readable((b / MINIMAL).read_bytes()))


def readable(data: bytes) -> str:
    text = "".join(lines_of(data.decode("utf-8-sig", "replace"), newline=None))
    return text.rstrip("\n") + "\n" if text else ""


def hunks(change: Change) -> list[Hunk]:
    old, new = (pieces(change.file, text) for text in (change.before, change.after))
    if any(len(side) == 1 and side[change.file].end for side in (old, new)):
        # One side does not parse, so its functions cannot be matched up.
        old, new = (
            {change.file: Piece(change.file, 0, len(lines_of(text)))}
            for text in (change.before, change.after)
        )
    found = [Hunk(change, n, change.lines(old.get(n), new.get(n))) for n in new | old]
    return [hunk for hunk in found if any(line.mark != " " for line in hunk.lines)]


def near_changes(lines: list[Line], context: int = 3) -> list[Line | None]:
    """Leave out long unchanged stretches. None stands for one."""
    shown: list[Line | None] = []
    for index, line in enumerate(lines):
        around = lines[max(index - context, 0) : index + context + 1]
        if any(other.mark != " " for other in around):
            shown.append(line)
        elif not shown or shown[-1]:
            shown.append(None)
    return shown


def totals(change: Change) -> tuple[int, int]:
    """The lines added and removed, as git counts them."""
    marks = [row[:1] for row in unified(change.before, change.after).split("\n")]
    return marks.count("+"), marks.count("-")


def docstring_of(hunk: Hunk) -> str:
    source, file = hunk.change.after, hunk.change.file
    piece = pieces(file, source).get(hunk.name)
    node = piece and piece.node
    if hunk.name == file and piece and file != "agent.py":
        with contextlib.suppress(SyntaxError, ValueError):
            return " ".join((ast.get_docstring(ast.parse(source)) or "").split())
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return " ".join((ast.get_docstring(node) or "").split())
    return ""
