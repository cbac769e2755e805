"""`pinocchio eval`: gives an agent small tasks, and counts how many it solves."""

import argparse
import json
import shlex
import tempfile
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from shared.cli import extras, flags
from shared.commands import sandbox
from shared.course.diff import locate
from shared.course.eval import report, results, task
from shared.course.eval.command import CommandRunner, copy_named
from shared.course.eval.dialogue import agree, show_progress, tell
from shared.course.eval.results import Results
from shared.course.eval.runner import Runner
from shared.course.eval.task import Task
from shared.course.eval.workspace import flaw_in
from shared.course.lab.catalogue import work_folder
from shared.course.serve.models import add_spend_flag, choose
from shared.errors import Failure, UsageError
from shared.llm.endpoint import connect
from shared.options import Options
from shared.text import count, one_line, visible

MAX_STEPS, TIMEOUT, MAX_REPEAT = 8, 900, 100


def main(argv: Sequence[str]) -> int:
    args = parse(argv)
    if args.compare:
        print(
            report.side_by_side([(name, results.load(name)) for name in args.compare])
        )
        return 0
    if args.show:
        print(report.table(results.load(args.show)))
        return 0
    tasks = task.choose(args.task)
    if args.list:
        for each in tasks:
            print(report.wrapped(one_line(f"{each.name}: {each.request}", 300), "    "))
        return 0
    return validate(tasks) if args.validate else evaluate(args, tasks)


def parse(argv: Sequence[str]) -> argparse.Namespace:
    about = "Measure an agent on small coding tasks. For your own, add: -- COMMAND..."
    parser = flags.Parser("pinocchio eval", about)
    add = parser.add_argument
    agent = "a stage, a lab or a folder with an agent.py (default: v5)"
    add("agent", nargs="?", metavar="STAGE_OR_FOLDER", help=agent)
    flags.add_model_flags(parser)
    add_spend_flag(parser)
    tasks = "one of ours, or a folder of your own; repeat it for more (default: ours)"
    add("--task", action="append", default=[], metavar="NAME", help=tasks)
    for flag, default, meaning in [
        ("--repeat", 1, "runs of each task"),
        ("--max-steps", MAX_STEPS, "requests in one run"),
        ("--timeout", TIMEOUT, "seconds for one run"),
    ]:
        words = f"{meaning} (default: {default})"
        add(flag, type=flags.positive, default=default, metavar="N", help=words)
    chosen = "extras to turn on, such as small"
    add(
        "--with", dest="extras", action="append", default=[], metavar="A,B", help=chosen
    )
    add("--prompt", type=flags.home_path, metavar="FILE", help="the system prompt")
    out = "a new folder for results and sessions (default: one in work/evals/)"
    add("--out", type=flags.home_path, metavar="DIR", help=out)
    add("--yes", action="store_true", help="agree to run a real model's commands")
    add("--json", action="store_true", help="print the results as JSON")
    add = parser.add_mutually_exclusive_group().add_argument
    add("--list", action="store_true", help="show the tasks, and run nothing")
    sound = "check that each task fails untouched and passes with its known fix"
    add("--validate", action="store_true", help=sound)
    add("--show", metavar="DIR", help="show an earlier result again")
    add("--compare", nargs=2, metavar=("A", "B"), help="set two results side by side")
    end = [*argv, "--"].index("--")
    args = parser.parse_args(argv[:end])
    args.command = argv[end + 1 :]
    if end == len(argv) - 1:
        parser.error("name your command after the --, as in: -- python mine.py")
    if args.command and (args.agent or args.extras or args.prompt):
        parser.error("a command brings its own prompt and tools, and is not a stage")
    if args.spend and not args.command:
        parser.error("--spend is for a command. A stage is limited by --max-steps")
    if args.repeat > MAX_REPEAT or args.timeout > 86_400:
        parser.error(f"--repeat is {MAX_REPEAT} at most, and --timeout 86400")
    if args.json and (args.list or args.validate or args.show or args.compare):
        parser.error("--json goes only with a run")
    return args


def validate(tasks: list[Task]) -> int:
    sandboxed, status = not sandbox.why_unavailable(), 0
    for each in tasks:
        flaw = flaw_in(each, sandboxed)
        verdict = flaw or "fails untouched, and passes with its known fix."
        print(visible(f"{each.name}: {verdict}"), flush=True)
        status = 1 if flaw else status
    return status


def evaluate(args: argparse.Namespace, tasks: list[Task]) -> int:
    options = Options(**flags.with_environment(flags.model_choices(args)))
    no_sandbox = sandbox.why_unavailable()
    caps = {"max_steps": args.max_steps, "timeout": args.timeout}
    settings = {
        "provider": options.provider,
        "api": options.api,
        "mock": options.uses_mock,
        "extra_body": options.extra_body,
        "sandbox": not no_sandbox,
        **caps,
    }
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temporary:
        limits = caps | {"sandboxed": not no_sandbox}
        runner: Runner | CommandRunner
        if args.command:
            copies = Path(temporary).resolve()
            argv, model = (
                copy_named(args.command, copies),
                choose(options, args.spend, tell),
            )
            runner = CommandRunner(argv, copies, model, options.budget, **limits)
            about: dict[str, object] = {"agent": shlex.join(args.command), "with": ""}
            about |= {"model": model.name, "prompt_file": None, "prompt": None}
        else:
            runner, about = stage_runner(args, options, limits)
        folder = results_folder(args.out, "command" if args.command else about["agent"])
        if not options.uses_mock:
            agree(no_sandbox, len(tasks) * args.repeat * args.max_steps, args.yes)
        measure(args, runner, tasks, about | settings, folder)
    return 0


def stage_runner(
    args: argparse.Namespace, options: Options, limits: dict[str, Any]
) -> tuple[Runner, dict[str, object]]:
    agent = locate(args.agent or "v5")
    model = connect(options).name  # A wrong flag or a missing key shows now.
    chosen = extras.take_chosen({"extras": args.extras}, agent)["extras"]
    prompt = task.text_in(args.prompt).strip() if args.prompt else None
    given = flags_for(options) + [f"--with={name}" for name in chosen]
    return Runner(agent, given, prompt, **limits), {
        "agent": agent.name,
        "with": ",".join(chosen),
        "model": model,
        "prompt_file": args.prompt and args.prompt.name,
        "prompt": prompt,
    }


def measure(
    args: argparse.Namespace,
    runner: Runner | CommandRunner,
    tasks: list[Task],
    settings: dict[str, Any],
    folder: Path,
) -> None:
    found = Results(settings, len(tasks) * args.repeat)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        run_all(runner, tasks, args.repeat, found, folder)
    finally:  # After Ctrl-C too: the finished runs may have taken an hour.
        if found.runs:
            tell("")
            print(found.as_json() if args.json else report.table(found), flush=True)
            tell("")
            tell(f"The results and each run's session are in {folder}")
            tell("To read one: pinocchio trace FILE.jsonl --html trace.html")
        elif not args.out and not any(folder.iterdir()):
            folder.rmdir()


def run_all(
    runner: Runner | CommandRunner,
    tasks: list[Task],
    repeat: int,
    found: Results,
    folder: Path,
) -> None:
    for turn in range(1, repeat + 1):
        for each in tasks:
            name = each.name if repeat == 1 else f"{each.name}.{turn}"
            tell(f"[{len(found.runs) + 1}/{found.planned}] {name}")
            session = folder / f"{name}.jsonl"
            run = runner.run(each, session, show_progress)
            if not found.runs and not run.steps:  # The others would end the same way.
                session.unlink()
                raise Failure(f"No reply came, so nothing was measured. {run.stopped}")
            found.runs.append(run)
            found.save(folder)
            verdict = "solved" if run.solved else "not solved"
            tell(f"  {verdict}, after {count(run.steps, 'step')} and {run.seconds} s")


def flags_for(options: Options) -> list[str]:
    return [
        f"--provider={options.provider}",
        f"--model={options.model}",
        f"--base-url={options.base_url}",
        f"--extra-body={json.dumps(options.extra_body)}",
        *([f"--api={options.api}"] if options.api else []),
    ]


def results_folder(chosen: Path | None, agent: object) -> Path:
    name = f"{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3] + f"-{agent}"
    folder = chosen or work_folder() / "evals" / name
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is in use. Give --out a new or empty folder.")
    return folder.resolve()
