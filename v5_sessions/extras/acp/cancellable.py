"""A model can be silent for minutes, and only Ctrl-C interrupts a read of a socket.
So another thread does the reading, and the agent's waits where it sees a cancel."""

import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from queue import Empty, SimpleQueue
from typing import Any

import httpx

from shared.ui import UI


def cancellable(http: httpx.Client, ui: UI) -> httpx.Client:
    return httpx.Client(transport=Relay(http, ui), timeout=http.timeout)


class Relay(httpx.BaseTransport):
    def __init__(self, http: httpx.Client, ui: UI) -> None:
        self.http, self.ui = http, ui

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        exchange = Exchange(self.ui)
        arguments = [self.http, request]
        threading.Thread(target=exchange.fetch, args=arguments, daemon=True).start()
        head = exchange.take()
        headers = head.headers.copy()
        headers.pop("Content-Encoding", None)  # It has been unpacked already.
        return httpx.Response(head.status_code, headers=headers, stream=exchange)


class Exchange(httpx.SyncByteStream):
    """The response, each piece of its body, and None; or at any point, an error."""

    def __init__(self, ui: UI) -> None:
        self.ui, self.wanted = ui, True
        self.pieces: SimpleQueue[Any] = SimpleQueue()

    def fetch(self, http: httpx.Client, request: httpx.Request) -> None:
        """Once nobody wants it, this hangs up at the next piece."""
        try:
            with closing(http.send(request, stream=True)) as response:
                self.pieces.put(response)
                for piece in response.iter_bytes():
                    if not self.wanted:
                        return
                    self.pieces.put(piece)
            self.pieces.put(None)
        except Exception as error:
            self.pieces.put(error)

    def take(self) -> Any:
        try:
            while True:
                self.ui.check()
                with suppress(Empty):
                    piece = self.pieces.get(timeout=0.1)
                    if isinstance(piece, Exception):
                        raise piece
                    return piece
        except BaseException:
            self.close()
            raise

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.take, None)

    def close(self) -> None:
        self.wanted = False
