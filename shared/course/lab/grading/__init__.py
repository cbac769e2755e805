"""The lecturer's actions of `pinocchio lab`: grade, validate and convert."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from shared.cli.flags import Parser, positive
from shared.commands import sandbox
from shared.course.lab.grading import services, sheets
from shared.course.lab.grading.batch import (
    Sheets,
    cores,
    mark_all,
    read_all,
    say,
    workers,
)
from shared.course.lab.grading.marking import Scheme, scheme_for
from shared.course.lab.grading.runner import Runner
from shared.course.lab.own import OwnLab, lab_at
from shared.errors import FileError, UsageError
from shared.files.disk import check_writable
from shared.text import count

LAB = "one of our labs, or the path of a folder with a lab.toml"


def main(action: str, about: str, argv: Sequence[str]) -> int:
    actions = {"grade": grade, "validate": validate, "convert": convert}
    return actions[action](Parser(f"pinocchio lab {action}", about), argv)


def grade(parser: Parser, argv: Sequence[str]) -> int:
    add = parser.add_argument
    add("lab", metavar="LAB", help=LAB)
    add(
        "paths",
        metavar="FOLDER",
        nargs="+",
        help="a folder or zip: a student's, or a class's",
    )
    add("--csv", metavar="FILE", type=Path, help="write the rows for a spreadsheet")
    add("--json", metavar="FILE", type=Path, help="write the rows, with every check")
    add("--each", action="store_true", help="take each FOLDER as one student's")
    add(
        "--jobs",
        metavar="N",
        type=positive,
        help="how many at once (default: one a core)",
    )
    add("--no-sandbox", action="store_true", help="do not confine the students' code")
    args = parser.parse_intermixed_args(argv)
    lab, paths = lab_at(args.lab), existing(args.paths)
    outputs: Sheets = {checked(args.csv, ".csv"): sheets.as_csv} if args.csv else {}
    outputs |= {checked(args.json, ".json"): sheets.as_json} if args.json else {}
    why_not = "--no-sandbox was given" if args.no_sandbox else sandbox.why_unavailable()
    submissions = read_all(paths, lab, args.each)
    say(f"Found {count(len(submissions), 'submission')} of {lab.name}.")
    say(warning(why_not))
    runner = Runner(lab, confined=not why_not)
    with workers(runner, args.jobs or cores()) as pool:
        scheme = scheme_for(runner, pool)
        say(baseline(scheme))
        mark_all(scheme, submissions, pool, outputs)
    return 0


def validate(parser: Parser, argv: Sequence[str]) -> int:
    parser.add_argument("lab", metavar="LAB", help=LAB)
    about = "then copy what students may see to this new folder"
    parser.add_argument("--handout", metavar="FOLDER", type=Path, help=about)
    args = parser.parse_args(argv)
    lab, handout = lab_at(args.lab), args.handout
    if not lab.has_solution:
        raise UsageError(
            f"Put the files that solve it in {Path(args.lab, 'solution')}."
        )
    if handout and not isinstance(lab, OwnLab):
        raise UsageError(f"{lab.name} needs no handout: students have it already.")
    if handout and os.path.lexists(handout):
        raise UsageError(f"{handout} exists already. Name a new folder.")
    runner = Runner(lab, confined=not sandbox.why_unavailable())
    with workers(runner, 2) as pool:
        scheme = scheme_for(runner, pool)
    say(f"The starter fails {len(scheme.to_do)} of {len(scheme.criteria)} checks:")
    for each in scheme.to_do:
        say(f"  {each.name}")
    say(f"The solution passes all {len(scheme.criteria)}.")
    if handout and isinstance(lab, OwnLab):
        lab.copy(handout)
        say(f"Give students {handout}. It has no solution and no private checks.")
    return 0


def convert(parser: Parser, argv: Sequence[str]) -> int:
    parser.add_argument("service", choices=services.FORMATS)
    about = "from the --json of `lab grade` or of the capstone"
    parser.add_argument("file", metavar="FILE", type=Path, help=about)
    args = parser.parse_args(argv)
    print(services.FORMATS[args.service](services.card_in(args.file)))
    return 0


def existing(words: list[str]) -> list[Path]:
    """The shells of Windows leave `*` to the program."""
    paths: list[Path] = []
    for word in words:
        found = [word] if os.path.exists(word) else sorted(glob.glob(word))
        if not found:
            raise UsageError(f"There is no folder or file {word}.")
        paths += map(Path, found)
    return list(dict.fromkeys(paths))


def checked(path: Path, suffix: str) -> Path:
    """`--csv class/*`, with the name forgotten, must not write over a submission."""
    if path.suffix.lower() != suffix or path.is_dir():
        raise UsageError(
            f"Give -{suffix.replace('.', '-')} a file that ends in {suffix}."
        )
    try:
        check_writable(path.absolute())
        if path.exists():
            path.open("ab").close()  # Excel locks a file that it shows.
    except (FileError, OSError):
        raise UsageError(
            f"{path} cannot be written. Is it open in a program?"
        ) from None
    return path


def warning(why_not: str) -> str:
    if not why_not:
        return "This runs students' code, in a sandbox that hides your files."
    return (
        f"This runs students' code AS YOU, WITH NO SANDBOX: {why_not}.\n"
        "It can read and change all that you can. Ctrl-C stops."
    )


def baseline(scheme: Scheme) -> str:
    total = len(scheme.criteria)
    given = total - len(scheme.to_do)
    text = f"The starter passes {given} of {total} checks, and scores 0."
    if scheme.skipped:
        text += f" Left out, as this computer skips them: {scheme.skipped}."
    return text + "\n"
