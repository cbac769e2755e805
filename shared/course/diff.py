"""`pinocchio diff`: what one stage adds to another, made for a projector."""

import contextlib
import functools
import os
import sys
import textwrap
from collections.abc import Sequence
from itertools import chain, starmap, zip_longest
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax
from rich.text import Text

from shared.cli import stages
from shared.cli.flags import Parser
from shared.course import changes as model
from shared.course.changes import MINIMAL, Change, Hunk, Line
from shared.course.lab.catalogue import work_folder
from shared.errors import UsageError
from shared.files.diffs import unified
from shared.text import count, visible
from shared.ui.terminal import Screen, wait_for_enter

MARKS = {"+": "bold green reverse", "-": "bold red reverse", " ": ""}


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio diff", "Show how the source of B differs from A's.")
    add = parser.add_argument
    add("a", metavar="A", help="a stage, a lab or a folder; alone, what that one adds")
    add("b", metavar="B", nargs="?")
    add("--minimal", action="store_true", help="compare minimal.py, and nothing else")
    add("--side-by-side", action="store_true", help="two columns, for a wide screen")
    add("--step", action="store_true", help="a hunk at a time, with its docstring")
    add("--patch", action="store_true", help="a plain patch, for `git apply`")
    args = parser.parse_intermixed_args(argv)
    if args.patch and (args.step or args.side_by_side or args.minimal):
        parser.error("--patch goes with no other option")
    b = locate(args.b or args.a)
    a = locate(args.a) if args.b else [None, *stages.STAGES][stages.number_of(b) - 1]
    if args.patch:
        sys.stdout.buffer.write(patch(a, b))
        return 0
    if args.minimal and not all((side / MINIMAL).is_file() for side in (a or b, b)):
        parser.error(f"--minimal needs a {MINIMAL} on each side")
    console = Screen().console
    os.environ.setdefault("LESS", "FRX")  # It keeps colours, and skips a short text.
    is_paged = sys.stdin.isatty() and sys.stdout.isatty() and not args.step
    with console.pager(styles=True) if is_paged else contextlib.nullcontext():
        changed = [model.minimal(a, b)] if args.minimal else model.changes(a, b)
        console.print(
            visible(f"{a.name if a else 'nothing'} -> {b.name}"), style="bold"
        )
        show(
            [c for c in changed if c.before != c.after],
            console,
            args.side_by_side,
            args.step,
        )
    return 0


def locate(name: str) -> Path:
    try:
        return stages.find(name)
    except UsageError:
        for folder in (Path(name), work_folder() / name):
            if (folder / "agent.py").is_file():
                return folder.resolve()
    raise UsageError(f"'{name}' is not v1 to v5, a started lab or an agent's folder.")


def patch(a: Path | None, b: Path) -> bytes:
    """To be applied inside a copy of A. Every byte counts here, line ends too."""
    old, new = model.sources(a), model.sources(b)
    text = ""
    for name in new | old:
        sides = (
            side.get(name, b"").decode(errors="surrogateescape") for side in (old, new)
        )
        if diff := unified(*sides):
            text += f"--- a/{name}\n" if name in old else "--- /dev/null\n"
            text += f"+++ b/{name}\n" if name in new else "+++ /dev/null\n"
            text += diff
    return text.encode(errors="surrogateescape")


def show(
    changed: list[Change], console: Console, wide: bool = False, step: bool = False
) -> None:
    for change in changed:
        console.print(tally(change))
    if not changed:
        console.print("The source is the same.")
    if wide and console.width < 140:
        console.print(
            "Two columns need a wider window, or smaller type.", style="yellow"
        )
    hunks = [hunk for change in changed for hunk in model.hunks(change)]
    for number, hunk in enumerate(hunks, 1):
        place = f"  ({number} of {len(hunks)})" if step else ""
        rows = [Text(), Text(f"== {visible(hunk.title)}{place}", "bold cyan")]
        if step and (sentence := model.docstring_of(hunk)):
            rows += map(Text, [*textwrap.wrap(sentence, min(console.width, 88)), ""])
        rows += two_columns(hunk, console) if wide else one_column(hunk, console)
        # A step must not push its own heading off the screen.
        page = max(console.height - 1, 5) if console.is_terminal else len(rows)
        for index, row in enumerate(rows):
            if step and index % page == 0 and not wait_for_enter(console):
                return
            console.print(row, soft_wrap=True)


def tally(change: Change) -> Text:
    added, removed = model.totals(change)
    state = f"{count(change.after.count(chr(10)), 'line')} in all"
    state = "new" if not change.before else state if change.after else "gone"
    return Text.assemble(
        f"  {visible(change.file):<16}",
        (f"{added:+5}", "green"),
        (f"{'-' + str(removed):>5}", "red"),
        (f"  {state}", "dim"),
    )


def one_column(hunk: Hunk, console: Console) -> list[Text]:
    rows, width = [], console.width if console.is_terminal else sys.maxsize
    for line in model.near_changes(hunk.lines):
        rows += drawn(hunk, line, console, width) if line else [Text("  ...")]
    return rows


def two_columns(hunk: Hunk, console: Console) -> list[Text]:
    width, rows = max((console.width - 3) // 2, 20), []
    for pair in chain(*starmap(zip_longest, hunk.sides())):
        old, new = (drawn(hunk, x, console, width) if x else [] for x in pair)
        for left, right in zip_longest(old, new, fillvalue=Text()):
            gap = " " * (width - left.cell_len)
            rows.append(Text.assemble(left, gap, (" | ", "dim"), right))
    return rows


def drawn(hunk: Hunk, line: Line, console: Console, width: int) -> list[Text]:
    """One line of code. If it is too long, it goes on below after a backslash."""
    if line.new is None:
        code = Text(highlighted(hunk.change.before)[line.old or 0].plain, "red")
    else:
        code = highlighted(hunk.change.after)[line.new].copy()
    if line.mark == " ":
        code.stylize("dim")
    mark = Text(line.mark, MARKS[line.mark])
    room = max(width - 2, 18)
    if code.cell_len <= room:
        return [Text.assemble(mark, " ", code)]
    indent = min(len(code) - len(code.plain.lstrip()) + 4, room // 2)
    first = code.wrap(console, room - 2, overflow="fold", no_wrap=False)[0]
    tail = code[len(code) - len(code.plain[len(first) :].lstrip()) :]
    rows = [Text.assemble(mark, " ", first)]
    for row in tail.wrap(console, room - indent - 2, overflow="fold"):
        rows[-1].rstrip()
        rows[-1].append(" \\", "dim")
        rows.append(Text.assemble(mark, " " * (indent + 1), row))
    return rows


@functools.cache
def highlighted(source: str) -> list[Text]:
    text = Syntax("", "python", theme="ansi_dark").highlight(visible(source))
    return list(text.split("\n", allow_blank=True))
