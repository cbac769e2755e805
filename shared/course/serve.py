"""`pinocchio serve`: the mock on a port, for curl or an agent in any language."""

import contextlib
import itertools
import json
import threading
from collections.abc import Sequence

import httpx
from rich.text import Text

from shared.cli import stages
from shared.cli.flags import Parser
from shared.errors import UsageError
from shared.mock import strict
from shared.mock.engine import Mock
from shared.mock.server import DEFAULT_PORT, Server
from shared.text import count, one_line
from shared.ui.drawing import Row, message_row
from shared.ui.terminal import Screen

LAST = 6  # messages of a request that the log shows


def main(argv: Sequence[str]) -> int:
    parser = Parser("pinocchio serve", "Offer the mock as a Chat Completions server.")
    add = parser.add_argument
    add("stage", nargs="?", help="whose script to follow (default: all five)")
    add("--port", type=int, default=DEFAULT_PORT, metavar="N", help="0: any free one")
    args = parser.parse_args(argv)
    if not 0 <= args.port < 65_536:
        parser.error("--port must be from 0 to 65535")
    mock = Mock()
    for folder in [stages.find(args.stage)] if args.stage else stages.STAGES:
        mock.rules += stages.load(folder, "script").RULES
    log = Log(mock)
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


class Log:
    """Shows each request as one block, however many arrive at once."""

    def __init__(self, mock: Mock) -> None:
        self.mock, self.console = mock, Screen().console
        self.numbers, self.lock = itertools.count(1), threading.Lock()

    def handle(self, request: httpx.Request) -> httpx.Response:
        response = self.mock.handle(request)
        if response.is_error:
            self.write(response.status_code, response.json()["error"]["message"], [])
            return response
        body, width = json.loads(request.content), self.console.width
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
        style = "bold green" if status == 200 else "bold red"
        with self.lock:
            head = (f"\n#{next(self.numbers)} {status} ", style)
            for row in [[head, (one_line(text, 300), "")], *rows]:
                self.console.print(Text.assemble(*row), soft_wrap=True)
