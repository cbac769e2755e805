"""`pinocchio serve`: the mock on a port, for curl or for an agent of your own."""

import argparse
import contextlib
import itertools
import json
import os
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import httpx

from shared.cli import flags, stages
from shared.commands import orphans
from shared.course.capstone import program
from shared.course.capstone.expecting import NotStarted
from shared.errors import UsageError
from shared.mock import strict
from shared.mock.engine import Mock
from shared.mock.server import DEFAULT_PORT, Server, serving
from shared.options import Options
from shared.text import count, one_line, visible
from shared.ui.drawing import Row, message_row, plain

LAST = 6  # messages of a request that the log shows


def main(argv: Sequence[str]) -> int:
    args, command = parse(argv)
    log = Log(mock := mock_for(args))
    if command:
        with serving(log.handle if args.wire else mock.handle) as server:
            given = settings(args, server.url)
            with orphans.none_left():
                return hand_over(command, given)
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


def parse(argv: Sequence[str]) -> tuple[argparse.Namespace, Sequence[str]]:
    about = "Serve the mock. With `-- COMMAND...`, run an agent of your own against it."
    parser = flags.Parser("pinocchio serve", about)
    add, faults = parser.add_argument, ", ".join(flags.FAULTS)
    add("stage", nargs="?", help="whose script to follow (default: all five)")
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="with no command")
    add("--fault", choices=flags.FAULTS, metavar="NAME", help=f"once: {faults}")
    add("--wire", action="store_true", help="show each request and its reply")
    add("--cwd", type=flags.directory, metavar="DIR", help="default: playground/mine")
    add("--budget", type=flags.positive, default=Options.budget, metavar="TOKENS")
    add("--session", type=flags.home_path, metavar="FILE", help="default: a new one")
    end = [*argv, "--"].index("--")
    args, rest = parser.parse_known_args(argv[:end])
    if rest or end == len(argv) - 1:
        parser.error("put our options first, and then your command: -- python mine.py")
    if not 0 <= args.port < 65_536:
        parser.error("--port must be from 0 to 65535")
    return args, argv[end + 1 :]


def mock_for(args: argparse.Namespace) -> Mock:
    mock = Mock(fault=args.fault or "")
    for folder in [stages.find(args.stage)] if args.stage else stages.STAGES:
        mock.rules += stages.load(folder, "script").RULES
    return mock


def settings(args: argparse.Namespace, url: str) -> dict[str, str]:
    playground = (stages.checkout_around(Path.cwd()) or Path.cwd()) / "playground"
    workspace = args.cwd or playground / "mine"
    if not workspace.exists():
        stages.copy_sample(workspace)
    new = playground / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}.jsonl"
    session = (args.session or new).absolute()
    session.parent.mkdir(parents=True, exist_ok=True)
    about = f"The model is the mock, a script. Workspace: {workspace}"
    print(visible(about), file=sys.stderr, flush=True)
    return program.settings(url, "mock-key", "mock", workspace, args.budget, session)


def hand_over(command: Sequence[str], settings: dict[str, str]) -> int:
    """The command shares our terminal, so Ctrl-C is its own to deal with."""
    env = program.environment() | settings
    try:
        child = subprocess.Popen([program.locate(command[0]), *command[1:]], env=env)
    except (NotStarted, OSError) as why:
        raise UsageError(f"The command was not started. {why}") from None
    try:
        while child.returncode is None:
            with contextlib.suppress(KeyboardInterrupt):
                child.wait()
        return child.returncode if child.returncode >= 0 else 128 - child.returncode
    finally:
        child.kill()


class Log:
    """Shows each request as one block, however many arrive at once."""

    def __init__(self, mock: Mock) -> None:
        self.mock, self.numbers, self.lock = mock, itertools.count(1), threading.Lock()

    def handle(self, request: httpx.Request) -> httpx.Response:
        response = self.mock.handle(request)
        if response.is_error:
            self.write(response.status_code, response.json()["error"]["message"], [])
            return response
        body, width = json.loads(request.content), shutil.get_terminal_size().columns
        messages = strict.accepted(body, self.mock.window)
        about = count(len(messages), "message")
        about += f", {count(len(body.get('tools') or []), 'tool')}"
        about += ", streamed" if body.get("stream") else ""
        about += f". The last {LAST}:" if len(messages) > LAST else ""
        rows = [message_row("  > ", message, width) for message in messages[-LAST:]]
        reply = self.mock.reply(body, messages, request.content)  # It has no memory.
        self.write(200, about, [*rows, message_row("  < ", reply, width)])
        return response

    def write(self, status: int, text: str, rows: list[Row]) -> None:
        with self.lock:
            head = f"\n#{next(self.numbers)} {status} {one_line(text, 300)}"
            print(head, *map(plain, rows), sep="\n", flush=True)
