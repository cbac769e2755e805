"""Prints a streamed reply just as it arrives."""

import os
from collections.abc import Iterator

import httpx


def lines(response: httpx.Response) -> Iterator[str]:
    pending = b""
    for chunk in response.iter_bytes():
        *whole, pending = (pending + chunk).split(b"\n")
        for line in whole:
            yield line.decode().rstrip("\r")


url = os.environ["PINOCCHIO_BASE_URL"] + "/chat/completions"
schema = {"type": "object", "properties": {"path": {"type": "string"}}}
tool = {"name": "read_file", "description": "Read a file.", "parameters": schema}
body = {
    "model": "mock",
    "messages": [{"role": "user", "content": "Read greet.py."}],
    "tools": [{"type": "function", "function": tool}],
    "stream": True,
}
with httpx.stream("POST", url, json=body) as response:
    for line in lines(response):
        print(line)
