"""Prints a streamed reply just as it arrives."""

import sys
from collections.abc import Iterator

import httpx


def lines(response: httpx.Response) -> Iterator[str]:
    pending = b""
    for chunk in response.iter_bytes():
        *whole, pending = (pending + chunk).split(b"\n")
        for line in whole:
            yield line.decode().rstrip("\r")


url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8765/v1"
schema = {"type": "object", "properties": {"path": {"type": "string"}}}
tool = {"name": "read_file", "description": "Read a file.", "parameters": schema}
body = {
    "model": "mock",
    "messages": [{"role": "user", "content": "Read greet.py."}],
    "tools": [{"type": "function", "function": tool}],
    "stream": True,
}
with httpx.stream("POST", url + "/chat/completions", json=body, trust_env=False) as r:
    for line in lines(r):
        print(line)
