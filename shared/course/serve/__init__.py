"""`pinocchio serve`: a model on a port, for curl or for an agent of your own."""

import argparse
import contextlib
import itertools
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from shared.cli import flags, stages
from shared.commands import orphans
from shared.course.capstone import program
from shared.course.capstone.expecting import NotStarted
from shared.course.serve import models
from shared.course.serve.log import Log
from shared.course.serve.recorder import Recorder
from shared.errors import UsageError
from shared.files.disk import create_private
from shared.mock.server import DEFAULT_PORT, Server, serving
from shared.options import Options
from shared.text import visible


def main(argv: Sequence[str]) -> int:
    args, command = parse(argv)
    return run(args, command) if command else listen(args)


def parse(argv: Sequence[str]) -> tuple[argparse.Namespace, Sequence[str]]:
    about = "Run an agent of your own, named after --, on the mock or a real model."
    parser = flags.Parser("pinocchio serve", about)
    parser.usage = "%(prog)s [OPTIONS] [STAGE] [-- COMMAND...]"
    add, faults = parser.add_argument, ", ".join(flags.FAULTS)
    add("stage", nargs="?", help="whose script the mock follows (default: all five)")
    flags.add_model_flags(parser)
    models.add_spend_flag(parser)
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="with no command")
    add("--fault", choices=flags.FAULTS, metavar="NAME", help=f"once: {faults}")
    add("--wire", action="store_true", help="show each request, reply and count")
    add("--cwd", type=flags.directory, metavar="DIR", help="default: playground/mine")
    budget = Options.budget
    size = f"the size of a request, for your agent (default: {budget})"
    add("--budget", type=flags.positive, default=budget, metavar="TOKENS", help=size)
    add("--session", type=flags.home_path, metavar="FILE", help="default: a new one")
    record = "a new file for the recording (default: one in playground/)"
    add("--record", type=flags.home_path, metavar="FILE", help=record)
    end = [*argv, "--"].index("--")
    args, rest = parser.parse_known_args(argv[:end])
    if rest or end == len(argv) - 1:
        parser.error("put our options first, and then your command: -- python mine.py")
    if not 0 <= args.port < 65_536:
        parser.error("--port must be from 0 to 65535")
    if end == len(argv) and (flags.model_choices(args) or args.spend or args.record):
        parser.error("a real model and a recording need a command: -- python mine.py")
    if args.record and args.session and args.record.resolve() == args.session.resolve():
        parser.error("give --record and --session a file each")
    return args, argv[end + 1 :]


def listen(args: argparse.Namespace) -> int:
    log = Log(models.mock(args.stage, args.fault))
    try:
        server = Server(log.handle, args.port)
    except OSError as error:
        why = f"Cannot listen on port {args.port}: {error.strerror}."
        raise UsageError(f"{why} Choose another with --port N.") from None
    server.on_refusal = lambda status, text: log.write(status, text, [])
    print(f"The mock (a script, not a real model) is at {server.url}")
    print("Any model name and any key will do. Ctrl-C stops it.", flush=True)
    with server, contextlib.suppress(KeyboardInterrupt):
        server.serve_forever()
    return 0


def run(args: argparse.Namespace, command: Sequence[str]) -> int:
    try:
        argv = [program.locate(command[0]), *command[1:]]
    except NotStarted as why:
        raise UsageError(f"The command was not started. {why}") from None
    # Only the flags choose a model, so that no variable makes this spend money.
    chosen = flags.model_choices(args)
    options = Options(**chosen, budget=args.budget, fault=args.fault or "")
    model = models.choose(options, args.spend, tell, args.stage)
    workspace, session = places(args)
    path = args.record or first_free_recording()
    with create_private(path) as file:
        recorder = Recorder(file, model.secret)
        model.server.listeners.append(recorder.add)
        try:
            with serving(
                (Log(model.server) if args.wire else model.server).handle
            ) as at:
                tell(f"The model is {model.about}. Workspace: {workspace}")
                given = at.url, model.token, model.name, workspace, options.budget
                with orphans.none_left():
                    status = hand_over(argv, model.environment(*given, session))
        finally:
            if not recorder.requests:
                file.close()
                path.unlink(missing_ok=True)
    report(recorder, path, status)
    return status


def playground() -> Path:
    folder = (stages.checkout_around(Path.cwd()) or Path.cwd()) / "playground"
    folder.mkdir(exist_ok=True)
    return folder


def places(args: argparse.Namespace) -> tuple[Path, Path]:
    """The agent's workspace, and its session."""
    workspace = args.cwd or playground() / "mine"
    if not workspace.exists():
        stages.copy_sample(workspace)
    new = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
    session = (args.session or playground() / new).absolute()
    session.parent.mkdir(parents=True, exist_ok=True)
    return workspace, session


def first_free_recording() -> Path:
    names = (playground() / f"run-{number}.jsonl" for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def hand_over(argv: Sequence[str], env: dict[str, str]) -> int:
    """The command shares our terminal, so Ctrl-C is its own to deal with."""
    try:
        child = subprocess.Popen(argv, env=env)
    except OSError as why:
        raise UsageError(f"The command was not started. {why}") from None
    try:
        while child.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):
                child.wait()
        return child.returncode if child.returncode >= 0 else 128 - child.returncode
    finally:
        child.kill()


def report(recorder: Recorder, path: Path, status: int) -> None:
    if not recorder.requests:
        tell(f"\nYour command ended with status {status} before any reply came.")
        return
    with contextlib.suppress(ValueError):
        path = path.absolute().relative_to(Path.cwd())
    tell(f"\n{recorder.tally()}")
    tell(f"To see where they went: pinocchio trace {shlex.quote(path.as_posix())}")


def tell(text: str) -> None:
    print(visible(text), file=sys.stderr, flush=True)
