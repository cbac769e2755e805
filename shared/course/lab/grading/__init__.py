"""The lecturer's actions of `pinocchio lab`: grade, validate and convert."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from shared.cli import stages
from shared.cli.flags import Parser
from shared.commands import sandbox
from shared.course.grading import gradescope
from shared.course.grading.batch import Batch, Job, Workers, add_flags, say
from shared.course.grading.classes import Sorter, Upload
from shared.course.lab.catalogue import Lab, all_labs
from shared.course.lab.grading.marking import Scheme
from shared.course.lab.grading.submission import Finder
from shared.course.lab.own import OwnLab, lab_at
from shared.errors import UsageError

LAB = "one of our labs, or the path of a folder with a lab.toml"


def main(action: str, about: str, argv: Sequence[str]) -> int:
    actions = {"grade": grade, "validate": validate, "convert": convert}
    actions[action](Parser(f"pinocchio lab {action}", about), argv)
    return 0


def grade(parser: Parser, argv: Sequence[str]) -> None:
    parser.add_argument("lab", metavar="LAB", help=LAB)
    about = "a folder or zip: a student's, or a class's"
    parser.add_argument("paths", metavar="PATH", nargs="+", help=about)
    add_flags(parser)
    args = parser.parse_intermixed_args(argv)
    lab = lab_at(args.lab)
    finder, usual = Finder(lab), [*lab.starter(), "lab.md", "pyproject.toml"]
    schemes: dict[Path, Scheme] = {}  # by stage

    def scheme_for(lab: Lab) -> Scheme:
        if lab.stage not in schemes:
            schemes[lab.stage] = Scheme(lab, batch, batch.confined, batch.weights)
        return schemes[lab.stage]

    def read(upload: Upload) -> Job:
        submission = finder.submission(upload)
        return partial(scheme_for(submission.lab).mark, submission)

    with Batch(args, Sorter(usual, [lab.name, *all_labs(), *stages.NAMES])) as batch:
        scheme = scheme_for(lab)
        passes = f"{len(scheme.checks) - len(scheme.to_do)} of {len(scheme.checks)}"
        say(f"The starter passes {passes} checks, and scores 0.")
        if scheme.skipped:
            say(f"Left out, as this computer skips them: {scheme.skipped}.")
        batch.mark_all(read)


def validate(parser: Parser, argv: Sequence[str]) -> None:
    parser.add_argument("lab", metavar="LAB", help=LAB)
    about = "then copy what students may see to this new folder"
    parser.add_argument("--handout", metavar="FOLDER", type=Path, help=about)
    args = parser.parse_args(argv)
    lab, handout = lab_at(args.lab), args.handout
    if not lab.has_solution:
        raise UsageError(f"Put the answer's files in {Path(args.lab, 'solution')}.")
    if handout and not isinstance(lab, OwnLab):
        raise UsageError(f"{lab.name} needs no handout: students have it already.")
    if handout and os.path.lexists(handout):
        raise UsageError(f"{handout} exists already. Name a new folder.")
    with Workers(2) as workers:
        scheme = Scheme(lab, workers, not sandbox.why_unavailable(), {})
    say(f"The starter fails {len(scheme.to_do)} of {len(scheme.checks)} checks:")
    whole = sum(check.weight for check in scheme.to_do)
    for check in scheme.to_do:
        say(f"  {100 * check.weight / whole:5.1f} marks  {check.name}")
    say(f"The solution passes all {len(scheme.checks)}.")
    if handout and isinstance(lab, OwnLab):
        lab.copy(handout)
        say(f"Give students {handout}. It has no solution and no private checks.")


def convert(parser: Parser, argv: Sequence[str]) -> None:
    parser.add_argument("service", choices=["gradescope"])
    about = "from the --json of `lab grade` or of the capstone"
    parser.add_argument("file", metavar="FILE", type=Path, help=about)
    print(gradescope.results(gradescope.card_in(parser.parse_args(argv).file)))
