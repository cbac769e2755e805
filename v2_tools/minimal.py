"""A whole agent. The model asks for tools, and we run them until it answers."""

import json
import os
import sys
from pathlib import Path
from typing import Any

import httpx


def setting(name: str) -> str:
    return os.getenv(name) or sys.exit(f"Set {name}, or start me with pinocchio serve.")


def ask(messages: list[Any], tools: list[Any] | None) -> Any:
    url = setting("PINOCCHIO_BASE_URL") + "/chat/completions"
    headers = {"Authorization": "Bearer " + setting("PINOCCHIO_API_KEY")}
    body = {"model": setting("PINOCCHIO_MODEL"), "messages": messages, "tools": tools}
    response = httpx.post(url, headers=headers, json=body, timeout=600)
    if not response.is_success:
        sys.exit(f"The server answered {response.status_code}: {response.text}")
    return response.json()["choices"][0]["message"]


def tool(name: str, description: str, arguments: list[str]) -> Any:
    properties = {argument: {"type": "string"} for argument in arguments}
    schema = {"type": "object", "properties": properties, "required": arguments}
    function = {"name": name, "description": description, "parameters": schema}
    return {"type": "function", "function": function}


def run(name: str, arguments: dict[str, str]) -> str:
    print("*", name, arguments)
    if name not in ("read_file", "write_file"):
        return f"error: there is no tool called {name}"
    path = (WORKSPACE / arguments["path"]).resolve()
    if not path.is_relative_to(WORKSPACE):
        return "error: that path is outside the workspace"
    if name == "read_file":
        return path.read_text(encoding="utf-8")
    path.write_bytes(arguments["content"].encode())
    return f"Wrote {arguments['path']}."


def result_of(call: Any) -> Any:
    try:
        text = run(call["function"]["name"], json.loads(call["function"]["arguments"]))
    except Exception as error:  # Tell the model, which may be able to fix it.
        text = f"error: {type(error).__name__}: {error}"
    return {"role": "tool", "tool_call_id": call["id"], "content": text}


def turn() -> str:
    for _ in range(50):
        reply = ask(messages, TOOLS)
        for call in reply.get("tool_calls") or []:
            try:
                json.loads(call["function"]["arguments"])
            except ValueError:  # Servers refuse a history with broken JSON in it.
                call["function"]["arguments"] = "{}"
        if reply["content"] or reply.get("tool_calls"):  # Servers refuse an empty one.
            messages.append(reply)
        if not reply.get("tool_calls"):
            return reply["content"] or ""
        for call in reply["tool_calls"]:
            messages.append(result_of(call))
    return "[Stopped after 50 requests.]"


WORKSPACE = Path(setting("PINOCCHIO_WORKSPACE")).resolve()
TOOLS = [
    tool("read_file", "Read a text file.", ["path"]),
    tool("write_file", "Create or replace a text file.", ["path", "content"]),
]
messages: list[Any] = []
for line in sys.stdin:
    messages.append({"role": "user", "content": line.strip()})
    print("agent>", turn(), flush=True)
