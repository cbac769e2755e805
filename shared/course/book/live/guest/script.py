"""Runs the reader's own agent in this Python, as if it were a process.

Whatever a process would do differently must be refused in limits.py, or Check could
give a verdict that the terminal does not.
"""

import io
import logging
import os
import runpy
import sys
import traceback
import weakref
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, NoReturn, Protocol
from unittest.mock import Mock, patch

import httpx

from shared.course.book.live.guest import limits
from shared.course.book.live.guest.limits import FILE, kill
from shared.mock.server import diverted

URL = "http://127.0.0.1:49152/v1"  # As in a terminal, the port cannot be guessed.


class World(Protocol):
    """All that the agent can reach, apart from files."""

    def read(self) -> bytes: ...
    def show(self, data: bytes) -> None: ...
    def show_error(self, data: bytes) -> None: ...
    def respond(self, request: httpx.Request) -> httpx.Response: ...
    def refused(self, status: int, why: str) -> None: ...
    def spawn(self, command: str) -> NoReturn: ...


class SuddenExit(BaseException):
    """From `os._exit`, which flushes nothing."""


def run(text: str, settings: Mapping[str, str], world: World) -> int:
    """The exit status. The file is put in a folder of its own."""
    path = Path.home() / "my_agent" / FILE
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(errors="replace"))
    with (
        pipes(world),
        network(world),
        patch.dict(os.environ, settings),
        patch.dict(sys.modules, readline=Mock()),  # It does nothing to a pipe.
        patch.multiple(sys, argv=[FILE], path=[*sys.path]),
        patch.multiple(logging.root, handlers=[], level=logging.WARNING),
        patch.object(logging.root.manager, "loggerDict", {}),
        patch("fileinput._state", None),
        patch("os._exit", lambda status: kill(SuddenExit(status))),
        limits.enforced(world.spawn),
    ):
        try:
            with tidy_ending():
                return status_of(partial(runpy.run_path, str(path), None, "__main__"))
        except SuddenExit as ending:
            return int(ending.args[0])


def status_of(function: Callable[[], object]) -> int:
    try:
        function()
        status: Any = 0
    except SystemExit as ending:
        status = 0 if ending.code is None else ending.code
    except (Exception, KeyboardInterrupt) as raised:
        frames = traceback.extract_tb(raised.__traceback__)
        own = [frame for frame in frames if frame.filename.endswith(f"/{FILE}")][-4:]
        lines = traceback.format_list(own) + traceback.format_exception_only(raised)
        status = "".join(lines).replace(f"{Path.home()}/my_agent/", "").rstrip()
    if not isinstance(status, int):
        print(status, file=sys.stderr)
    return status if isinstance(status, int) else 1


@contextmanager
def tidy_ending() -> Iterator[None]:
    """Unless it is killed, a process runs its exit handlers and flushes its files."""
    handlers: list[Callable[[], object]] = []
    files: weakref.WeakSet[Any] = weakref.WeakSet()
    real_open, streams = io.open, [sys.stdout, sys.stderr]

    def register(function: Any, *args: Any, **named: Any) -> Any:
        handlers.append(partial(function, *args, **named))
        return function

    def opened(file: Any, *args: Any, **named: Any) -> Any:
        limits.expect_a_file(file)
        files.add(made := real_open(file, *args, **named))
        return made

    with (
        patch("atexit.register", register),
        patch("builtins.open", opened),
        patch("io.open", opened),
    ):
        try:
            yield
            for handler in reversed(handlers):
                status_of(handler)
            for file in [sys.stdout, sys.stderr, *streams, *files]:
                with suppress(Exception):  # It may be closed already.
                    file.flush()
        finally:
            for file in files:  # Closed from below, it loses what was not flushed.
                with suppress(Exception):
                    below = getattr(file, "buffer", file)
                    getattr(below, "raw", below).close()


class Pipe(io.RawIOBase):
    """It is read from a function, or written to one."""

    def __init__(self, number: int, other_end: Callable[..., Any]) -> None:
        self.number, self.other_end, self.rest = number, other_end, b""

    def fileno(self) -> int:
        return self.number

    def readable(self) -> bool:
        return self.number == 0

    def writable(self) -> bool:
        return self.number > 0

    def readinto(self, buffer: Any) -> int:
        data = self.rest or self.other_end()
        data, self.rest = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        self.other_end(bytes(data))
        return len(data)


@contextmanager
def pipes(world: World) -> Iterator[None]:
    """As with a real pipe, output is held back until it is flushed."""
    raw = Pipe(0, world.read), Pipe(1, world.show), Pipe(2, world.show_error)
    stdin = io.TextIOWrapper(io.BufferedReader(raw[0]), "utf-8", newline="\n")
    out, err = (io.TextIOWrapper(io.BufferedWriter(r), "utf-8") for r in raw[1:])
    err.reconfigure(line_buffering=True, errors="backslashreplace")
    streams: dict[str, Any] = {"stdin": stdin, "stdout": out, "stderr": err}
    streams |= {f"__{name}__": stream for name, stream in streams.items()}
    with patch.multiple(sys, **streams):
        try:
            yield
        finally:
            for pipe in raw:  # What a killed program had not flushed is lost.
                pipe.close()


@contextmanager
def network(world: World) -> Iterator[None]:
    """Every httpx client reaches our server, and nothing else."""

    def send(_: object, request: httpx.Request) -> httpx.Response:
        if not str(request.url).startswith(URL.removesuffix("v1")):
            raise httpx.ConnectError(f"This page cannot reach {request.url}")
        request.read()
        response = diverted(request.method, request.url.path, URL)
        if response and response.is_error:
            world.refused(response.status_code, response.json()["error"]["message"])
        response = response or world.respond(request)
        unread = response.iter_bytes()  # From a socket, a body must still be read.
        return httpx.Response(
            response.status_code, headers=response.headers, content=unread
        )

    def set_up(transport: Any, *_: Any, **__: Any) -> None:
        transport._pool = httpx.BaseTransport()

    with (
        patch.object(httpx.HTTPTransport, "__init__", set_up),
        patch.object(httpx.HTTPTransport, "handle_request", send),
    ):
        yield
