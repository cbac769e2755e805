"""`pinocchio diff`: what one stage adds to another, made for a projector."""

import functools
import sys
import textwrap
from collections.abc import Sequence
from itertools import chain, starmap, zip_longest
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax
from rich.table import Table
from rich.text import Text

from shared import stages
from shared.course import changes as model
from shared.course.changes import Change, Hunk, Line
from shared.course.labs import work_folder
from shared.diffs import unified
from shared.errors import UsageError
from shared.flags import Parser
from shared.text import count, visible
from shared.ui.terminal import Screen, wait_for_enter

MARKS = {"+": "bold green reverse", "-": "bold red reverse", " ": ""}


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio diff", "Show how the source of B differs from A's.")
    add = parser.add_argument
    add("a", metavar="A", help="a stage, a lab or a folder; alone, what that one adds")
    add("b", metavar="B", nargs="?")
    add("--side-by-side", action="store_true", help="two columns, for a wide screen")
    add("--step", action="store_true", help="a hunk at a time, with the lesson's words")
    add("--patch", action="store_true", help="a plain patch, for `git apply`")
    args = parser.parse_intermixed_args(argv)
    if args.patch and (args.step or args.side_by_side):
        parser.error("--patch goes with no other option")
    b = locate(args.b or args.a)
    a = locate(args.a) if args.b else [None, *stages.STAGES][stages.number_of(b) - 1]
    if args.patch:
        sys.stdout.buffer.write(patch(a, b))
    else:
        show(a, b, args.side_by_side, args.step)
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


def show(a: Path | None, b: Path, wide: bool = False, step: bool = False) -> None:
    console = Screen().console
    changed = model.changes(a, b)
    console.print(visible(f"{a.name if a else 'nothing'} -> {b.name}"), style="bold")
    for change in changed:
        console.print(tally(change))
    if not changed:
        console.print("The source is the same.")
    hunks = [hunk for change in changed for hunk in model.hunks(change)]
    for number, hunk in enumerate(hunks, 1):
        if step and not wait_for_enter(console):
            return
        console.print()
        place = f"  ({number} of {len(hunks)})" if step else ""
        console.print(f"== {visible(hunk.title)}{place}", style="bold cyan")
        if step and (sentence := model.sentence_for(hunk, stages.number_of(b))):
            console.print(textwrap.fill(sentence, min(console.width, 88)) + "\n")
        if wide:
            console.print(two_columns(hunk, console))
            continue
        for line in model.near_changes(hunk.lines):
            row = drawn(hunk, line, console, console.width) if line else Text("  ...")
            console.print(row, soft_wrap=True)


def tally(change: Change) -> Text:
    marks = [row[:1] for row in unified(change.before, change.after).split("\n")]
    state = f"{count(change.after.count(chr(10)), 'line')} in all"
    state = "new" if not change.before else state if change.after else "gone"
    return Text.assemble(
        f"  {visible(change.file):<16}",
        (f"{'+' + str(marks.count('+')):>5}", "green"),
        (f"{'-' + str(marks.count('-')):>5}", "red"),
        (f"  {state}", "dim"),
    )


def two_columns(hunk: Hunk, console: Console) -> Table:
    width = max((console.width - 3) // 2, 20)
    table = Table.grid()
    for column in (width, 3, width):
        table.add_column(width=column, no_wrap=True)
    for pair in chain(*starmap(zip_longest, hunk.sides())):
        old, new = (drawn(hunk, x, console, width) if x else Text() for x in pair)
        height = max(old.plain.count("\n"), new.plain.count("\n")) + 1
        table.add_row(old, Text("\n".join([" | "] * height), "dim"), new)
    return table


def drawn(hunk: Hunk, line: Line, console: Console, width: int) -> Text:
    """One line of code. If it is too long, it goes on below, under the same mark."""
    if line.new is None:
        code = Text(highlighted(hunk.change.before)[line.old or 0].plain, "red")
    else:
        code = highlighted(hunk.change.after)[line.new].copy()
    if line.mark == " ":
        code.stylize("dim")
    mark = Text(line.mark, MARKS[line.mark])
    room = max(width - 2, 18)
    indent = min(len(code) - len(code.plain.lstrip()) + 2, room // 2)
    first, *rest = code.wrap(console, room, overflow="fold", no_wrap=False)
    rows = [Text.assemble(mark, " ", first)]
    if rest:
        tail = code[len(code) - len(code.plain[len(first) :].lstrip()) :]
        for row in tail.wrap(console, room - indent - 4, overflow="fold"):
            rows.append(Text.assemble(mark, " " * (indent + 1), ("... ", "dim"), row))
    return Text("\n").join(rows)


@functools.cache
def highlighted(source: str) -> list[Text]:
    text = Syntax("", "python", theme="ansi_dark").highlight(visible(source))
    return list(text.split("\n", allow_blank=True))
