"""`serve --wire`: each request as one block, however many arrive at once."""

import itertools
import shutil
import threading

import httpx

from shared.course.serve.relay import Relay
from shared.llm import Message
from shared.llm.usage import counts, in_words
from shared.mock.engine import Mock
from shared.schema import Json
from shared.text import count, one_line
from shared.ui.drawing import Row, message_row, plain

LAST = 6  # messages of a request that the log shows


class Log:
    def __init__(self, server: Mock | Relay) -> None:
        self.server, self.lock = server, threading.Lock()
        self.numbers = itertools.count(1)
        server.listeners.append(self.answered)

    def handle(self, request: httpx.Request) -> httpx.Response:
        response = self.server.handle(request)
        if response.is_error:
            self.write(response.status_code, response.json()["error"]["message"], [])
        return response

    def answered(self, body: Json, messages: list[Message], reply: Message) -> None:
        width = shutil.get_terminal_size().columns
        about = count(len(messages), "message")
        about += f", {count(len(body.get('tools') or []), 'tool')}"
        about += ", streamed" if body.get("stream") else ""
        if tokens := in_words(counts(reply.get("usage"))):
            about += f". Tokens: {tokens}"
        about += f". The last {LAST}:" if len(messages) > LAST else ""
        rows = [message_row("  > ", message, width) for message in messages[-LAST:]]
        self.write(200, about, [*rows, message_row("  < ", reply, width)])

    def write(self, status: int, text: str, rows: list[Row]) -> None:
        with self.lock:
            head = f"\n#{next(self.numbers)} {status} {one_line(text, 300)}"
            print(head, *map(plain, rows), sep="\n", flush=True)
