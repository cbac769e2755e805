"""What differs between folders or files, as data. The screen and the book draw it."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from shared.cli import stages
from shared.course.definitions import Piece, parsed, pieces
from shared.errors import UsageError
from shared.files.diffs import lines_of, matching, unified

MAX_SOURCE = 1_000_000  # bytes
MINIMAL = "minimal.py"
NOT_THE_AGENT = ("script.py", MINIMAL)  # the mock's rules, and a program of its own
ORDER = [name for added in stages.ADDS for name in added]
# Where each stage's idea is, in minimal.py and in agent.py's Agent. A diff opens there.
IDEAS = ["turn", "turn", "run", "compact", "remember"]
CONTEXT = 3  # unchanged lines on each side of a change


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
    idea: str = ""  # the piece to show first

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
    """The change to one function, the top of a file or a class, or a few lines."""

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


def text_file(path: Path) -> bytes:
    """The bytes of a file that is fit to be compared."""
    if path.stat().st_size > MAX_SOURCE:
        raise UsageError(f"{path} is over 1 MB, which is too large to compare.")
    data = path.read_bytes()
    if b"\0" in data:
        raise UsageError(f"{path} is binary, or UTF-16. Only UTF-8 text is compared.")
    return data


def changes(a: Path | None, b: Path) -> list[Change]:
    """However an editor saved them: a BOM and line ends are no change."""
    old, new = sources(a), sources(b)
    found = []
    for name in new | old:
        before, after = (readable(side.get(name, b"")) for side in (old, new))
        if before != after:
            idea = f"Agent.{idea_of([a, b])}" if name == "agent.py" else ""
            found.append(Change(name, before, after, idea))
    return found


def minimal(a: Path | None, b: Path) -> Change:
    """From one stage's minimal agent to another's."""
    before = readable((a / MINIMAL).read_bytes()) if a else ""
    after = readable((b / MINIMAL).read_bytes())
    return Change(MINIMAL, before, after, idea_of([a, b]))


def between_files(a: Path, b: Path) -> Change:
    """Any two files of text. A byte that is not UTF-8 is written out, as in \\xe9."""
    texts = [text_file(path).decode(errors="backslashreplace") for path in (a, b)]
    before, after = (readable(text.encode()) for text in texts)
    answers = [s for s in stages.STAGES if s / MINIMAL in (a.resolve(), b.resolve())]
    return Change(b.name, before, after, idea_of(answers))


def idea_of(folders: Iterable[Path | None]) -> str:
    """The function that holds the idea of the latest stage among these."""
    numbers = [stages.number_of(folder) for folder in folders if folder]
    return IDEAS[max(numbers) - 1] if numbers else ""


def readable(data: bytes) -> str:
    text = "".join(lines_of(data.decode("utf-8-sig", "replace"), newline=None))
    return text.rstrip("\n") + "\n" if text else ""


def hunks(change: Change) -> list[Hunk]:
    """The idea first, then the rest in reading order, and the top of the file last."""
    if not change.file.endswith(".py"):
        return stretches(change)
    old, new = (pieces(change.file, text) for text in (change.before, change.after))
    if change.before and change.after and 1 in (len(old), len(new)):
        return stretches(change)  # One side has no functions, or does not parse.
    names = sorted(new | old, key=lambda n: (n != change.idea, n == change.file))
    found = [Hunk(change, n, change.lines(old.get(n), new.get(n))) for n in names]
    return [hunk for hunk in found if any(line.mark != " " for line in hunk.lines)]


def stretches(change: Change) -> list[Hunk]:
    """Where functions cannot be matched up, changes that lie close make one hunk."""
    found = []
    for is_shown, group in groupby(near_changes(merged(change)), key=bool):
        if is_shown:
            shown = [line for line in group if line]
            found.append(Hunk(change, f"from line {(shown[0].new or 0) + 1}", shown))
    return found


def merged(change: Change) -> list[Line]:
    """Both versions of the whole file, by a method that is quick for a long one."""
    old, new = lines_of(change.before), lines_of(change.after)
    lines: list[Line] = []
    i = j = 0
    for at_old, at_new, length in [*matching(old, new), (len(old), len(new), 0)]:
        lines += [Line("-", x, None) for x in range(i, at_old)]
        lines += [Line("+", None, y) for y in range(j, at_new)]
        lines += [Line(" ", at_old + n, at_new + n) for n in range(length)]
        i, j = at_old + length, at_new + length
    return lines


def near_changes(lines: list[Line]) -> list[Line | None]:
    """Leave out long unchanged stretches. None stands for one."""
    shown: list[Line | None] = []
    for index, line in enumerate(lines):
        around = lines[max(index - CONTEXT, 0) : index + CONTEXT + 1]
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
    node: ast.AST | None = piece.node if piece else None
    if hunk.name == file and file != "agent.py":
        node = parsed(source)
    if isinstance(node, ast.Module | ast.FunctionDef | ast.ClassDef):
        return " ".join((ast.get_docstring(node) or "").split())
    return ""
