"""Runs the reader's own agent in this Python, as if it were a process."""

import io
import os
import runpy
import sys
import traceback
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any
from unittest.mock import patch

import httpx

from shared.course.book.live.guest.folders import fill
from shared.mock.engine import error
from shared.mock.server import DEFAULT_URL, Handler

FILE = "mine.py"


class Pipe(io.RawIOBase):
    """It is read a line at a time from a function, or written to a function."""

    def __init__(self, other_end: Callable[..., Any]) -> None:
        self.other_end, self.rest = other_end, b""

    def readable(self) -> bool:
        return True

    writable = readable

    def readinto(self, buffer: Any) -> int:
        data = self.rest or self.other_end()
        data, self.rest = data[: len(buffer)], data[len(buffer) :]
        buffer[: len(data)] = data
        return len(data)

    def write(self, data: Any) -> int:
        self.other_end(bytes(data))
        return len(data)


def run(text: str, settings: Mapping[str, str], respond: Handler, *pipes: Any) -> int:
    """The exit status. As from a real pipe, output is held back until it is flushed."""

    def serve(request: httpx.Request) -> httpx.Response:
        if str(request.url) != (url := f"{DEFAULT_URL}/chat/completions"):
            return error(404, f"This page can reach only {url}")
        return respond(request)

    path = fill(Path.home() / "my_agent", {FILE: text}) / FILE
    os.chdir(path.parent)
    stdin = io.TextIOWrapper(io.BufferedReader(Pipe(pipes[0])), "utf-8")
    out, err = (
        io.TextIOWrapper(io.BufferedWriter(Pipe(p)), "utf-8") for p in pipes[1:]
    )
    err.reconfigure(line_buffering=True)
    with (
        patch.multiple(sys, stdin=stdin, stdout=out, stderr=err, argv=[FILE]),
        patch.dict(os.environ, settings),
        patch("httpx._client.HTTPTransport", lambda **_: httpx.MockTransport(serve)),
    ):
        try:
            runpy.run_path(str(path), run_name="__main__")
            status: Any = 0
        except SystemExit as ending:
            status = ending.code or 0
        except Exception as raised:
            frames = traceback.extract_tb(raised.__traceback__)
            own = [frame for frame in frames if frame.filename == str(path)][-4:]
            lines = traceback.format_list(own) + traceback.format_exception_only(raised)
            status = "".join(lines).replace(f"{path.parent}/", "").rstrip()
        out.flush()
        if not isinstance(status, int):
            print(status, file=err)
    return status if isinstance(status, int) else 1
