"""`pinocchio capstone`: judges an agent in any language, from outside."""

import argparse
import json
import shlex
from collections.abc import Sequence

from shared.cli import flags
from shared.course.capstone import report
from shared.course.capstone.contract import CONTRACT
from shared.course.capstone.judge import STAGES, STEPS, judge

TIMEOUT = 10


def main(argv: Sequence[str]) -> int:
    args = parse(argv)
    steps = [step for step in STEPS if step.stage <= args.stage]
    if args.core:
        steps = [s for s in steps if s.name not in ("stream", "retry", "failed-turn")]
    if args.list or not args.command:
        print(report.goals(steps) if args.list else CONTRACT.rstrip())
        return 0
    failed = None
    for step in steps:
        failed = judge(step, args.command, args.timeout)
        if not args.json:
            print(report.progress(step, failed), flush=True)
        if failed:
            break
    if args.json:
        print(json.dumps(report.as_json(shlex.join(args.command), steps, failed)))
    else:
        if failed:
            print(f"\n{report.explanation(failed)}")
        print(f"\n{report.score(steps, failed)}")
    return 1 if failed else 0


def parse(argv: Sequence[str]) -> argparse.Namespace:
    about = "Judge an agent in any language. With no command, show the contract."
    parser = flags.Parser("pinocchio capstone", about)
    add = parser.add_argument
    stages = [stage.number for stage in STAGES]
    up_to = "run the steps up to the end of this stage (default: all)"
    add("--stage", type=int, choices=stages, default=stages[-1], help=up_to)
    add("--core", action="store_true", help="leave out the three steps of the wire")
    add("--list", action="store_true", help="show each step's goal, and run nothing")
    add("--json", action="store_true", help="print the outcome as one JSON object")
    wait = f"how long to wait for each thing that it must do (default: {TIMEOUT})"
    add("--timeout", type=flags.positive, default=TIMEOUT, metavar="SECONDS", help=wait)
    add("command", nargs=argparse.REMAINDER, help="-- and then what starts your agent")
    args = parser.parse_args(argv)
    if args.command[:1] == ["--"]:
        del args.command[0]
    if args.json and args.list:
        parser.error("--list has no JSON form")
    if not args.command and (args.json or "--" in argv):
        parser.error("name the command to judge, as in: -- python agent.py")
    return args
