"""`pinocchio capstone`: judges an agent in any language, from outside."""

import argparse
import difflib
import json
import shlex
from collections.abc import Sequence

from shared.cli import flags
from shared.course.capstone import report
from shared.course.capstone.chance import new_seed
from shared.course.capstone.contract import CONTRACT
from shared.course.capstone.expecting import NotStarted
from shared.course.capstone.judge import STAGES, STEPS, Judge, Results, chosen
from shared.course.capstone.repeat import Repeat
from shared.course.capstone.step import Step

TIMEOUT, STORMS, MAX_STORMS = 10, 20, 10_000


def main(argv: Sequence[str]) -> int:
    args = parse(argv)
    steps = [args.step] if args.step else chosen(args.stage, args.core)
    if args.list or not args.command:
        print(report.goals(steps) if args.list else CONTRACT.rstrip())
        return 0
    seed = new_seed() if args.seed is None else args.seed
    timeout, repeat = args.timeout or TIMEOUT, Repeat(args.command, seed, args.timeout)
    if args.paths:  # Importing the grader would slow every other run.
        from shared.course.capstone.marking import grade

        return grade(args, steps, timeout, repeat)
    if args.storm:
        from shared.course.capstone import storm

        return storm.main(Judge(args.command, timeout, seed=seed), args.storm, repeat)
    results: Results = {}
    for step, failed in Judge(args.command, timeout, seed=seed).each(steps):
        results[step] = failed
        if not args.json:
            print(report.progress(step, steps, failed), flush=True)
        if failed and not (args.keep_going or args.json):
            break
    failures = list(filter(None, results.values()))
    if args.json:
        card = report.scorecard(shlex.join(args.command), steps, results, repeat)
        print(json.dumps(card.as_json()))
    else:
        for failed in failures:
            print(f"\nStep {failed.step.name}")
            print(report.explanation(failed))
            if not isinstance(failed.why, NotStarted):
                print(report.again(failed, repeat))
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
    add("--step", type=step_named, metavar="NAME", help="run this step alone")
    many = f"in place of the steps, N conversations full of faults (default: {STORMS})"
    add("--storm", type=flags.positive, nargs="?", const=STORMS, metavar="N", help=many)
    same = "use the same words, names and budgets as the run with this seed"
    add("--seed", type=whole_number, metavar="N", help=same)
    add("--keep-going", action="store_true", help="go on after a step that fails")
    add("--list", action="store_true", help="show each step's goal, and run nothing")
    wait = f"how long to wait for each thing that it must do (default: {TIMEOUT})"
    add("--timeout", type=flags.positive, metavar="SECONDS", help=wait)
    mark = "mark a class: a folder or zip, a student's or everyone's"
    add("--grade", dest="paths", action="extend", nargs="+", metavar="PATH", help=mark)
    if any(word.startswith("--grade") for word in argv[: [*argv, "--"].index("--")]):
        from shared.course.grading import batch

        batch.add_flags(parser)
    else:
        add("--json", action="store_true", help="print the outcome as one JSON object")
    add("command", nargs=argparse.REMAINDER, help="-- and then what starts your agent")
    args = parser.parse_args(argv)
    if args.command[:1] == ["--"]:
        del args.command[0]
    if args.json and args.list:
        parser.error("--list has no JSON form")
    if args.step and args.step not in chosen(args.stage, args.core):
        flag = f"--stage {args.stage}" if args.step.stage > args.stage else "--core"
        parser.error(f"{flag} leaves out the step {args.step.name}, so drop {flag}")
    for_steps = [
        args.step,
        args.core,
        args.keep_going,
        args.list,
        args.json,
        args.paths,
    ]
    if args.storm and (any(for_steps) or args.stage != stages[-1]):
        parser.error("--storm goes only with --seed and --timeout")
    if (args.storm or 0) > MAX_STORMS:
        parser.error(f"--storm is {MAX_STORMS} at most")
    would_run = not args.list and (args.step or args.storm or args.seed is not None)
    if not args.command and (would_run or args.json or args.paths or "--" in argv):
        parser.error("name the command to judge, as in: -- python agent.py")
    return args


def step_named(name: str) -> Step:
    steps = {step.name: step for step in STEPS}
    if name in steps:
        return steps[name]
    close = difflib.get_close_matches(name.lower(), steps, n=1)
    guess = f" Did you mean {close[0]}?" if close else ""
    raise argparse.ArgumentTypeError(
        f"there is no step {name!r}.{guess} The steps are {', '.join(steps)}"
    )


def whole_number(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"use a whole number, 0 or more, not {text!r}")
    return int(text)
