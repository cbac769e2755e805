"""`pinocchio capstone`: judges an agent in any language, from outside."""

import argparse
import json
import shlex
from collections.abc import Sequence

from shared.cli import flags
from shared.course.capstone import report
from shared.course.capstone.contract import CONTRACT
from shared.course.capstone.judge import STAGES, Judge, Results, chosen
from shared.course.capstone.marking import grade
from shared.course.grading import batch

TIMEOUT = 10


def main(argv: Sequence[str]) -> int:
    args = parse(argv)
    steps = chosen(args.stage, args.core)
    if args.list or not args.command:
        print(report.goals(steps) if args.list else CONTRACT.rstrip())
        return 0
    if args.paths:
        return grade(args, steps)
    results: Results = {}
    for step, failed in Judge(args.command, args.timeout).each(steps):
        results[step] = failed
        if not args.json:
            print(report.progress(step, failed), flush=True)
        if failed and not (args.keep_going or args.json):
            break
    failures = list(filter(None, results.values()))
    if args.json:
        card = report.scorecard(shlex.join(args.command), steps, results)
        print(json.dumps(card.as_json()))
    else:
        for failed in failures:
            print(f"\nStep {report.title(failed.step).strip()}")
            print(report.explanation(failed))
        print(f"\n{report.score(steps, results)}")
    return 1 if failures else 0


def parse(argv: Sequence[str]) -> argparse.Namespace:
    about = "Judge an agent in any language. With no command, show the contract."
    parser = flags.Parser("pinocchio capstone", about)
    add = parser.add_argument
    stages = [stage.number for stage in STAGES]
    up_to = "run the steps up to the end of this stage (default: all)"
    add("--stage", type=int, choices=stages, default=stages[-1], help=up_to)
    add("--core", action="store_true", help="leave out the three steps of the wire")
    add("--keep-going", action="store_true", help="go on after a step that fails")
    add("--list", action="store_true", help="show each step's goal, and run nothing")
    wait = f"how long to wait for each thing that it must do (default: {TIMEOUT})"
    add("--timeout", type=flags.positive, default=TIMEOUT, metavar="SECONDS", help=wait)
    mark = "mark a class: a folder or zip, a student's or everyone's"
    add("--grade", dest="paths", action="extend", nargs="+", metavar="PATH", help=mark)
    if any(word.startswith("--grade") for word in argv[: [*argv, "--"].index("--")]):
        batch.add_flags(parser)
    else:
        add("--json", action="store_true", help="print the outcome as one JSON object")
    add("command", nargs=argparse.REMAINDER, help="-- and then what starts your agent")
    args = parser.parse_args(argv)
    if args.command[:1] == ["--"]:
        del args.command[0]
    if args.json and args.list:
        parser.error("--list has no JSON form")
    if not args.command and (args.json or args.paths or "--" in argv):
        parser.error("name the command to judge, as in: -- python agent.py")
    return args
