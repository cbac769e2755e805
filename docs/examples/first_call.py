"""Answers one tool call, and prints the tools and the messages that it took."""

import json
import os
from pathlib import Path
from typing import Any

import httpx

url = os.environ["PINOCCHIO_BASE_URL"] + "/chat/completions"
schema = {"type": "object", "properties": {"path": {"type": "string"}}}
tool = {"name": "read_file", "description": "Read a file.", "parameters": schema}
tools = [{"type": "function", "function": tool}]
messages: list[Any] = [{"role": "user", "content": "Read greet.py."}]


def ask() -> Any:
    body = {"model": "mock", "messages": messages, "tools": tools}
    return httpx.post(url, json=body).json()["choices"][0]["message"]


messages.append(ask())
call = messages[-1]["tool_calls"][0]
path = json.loads(call["function"]["arguments"])["path"]
text = Path(os.environ["PINOCCHIO_WORKSPACE"], path).read_text(encoding="utf-8")
messages.append({"role": "tool", "tool_call_id": call["id"], "content": text})
messages.append(ask())

print('"tools":', json.dumps(tools))
for message in messages:
    print(f"\n{json.dumps(message)}")
