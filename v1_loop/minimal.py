"""A whole agent. The model remembers nothing, so it is sent the whole list."""

import os
import sys
from typing import Any

import httpx


def setting(name: str) -> str:
    return os.getenv(name) or sys.exit(f"Set {name}, or start me with pinocchio serve.")


def ask(messages: list[Any]) -> Any:
    url = setting("PINOCCHIO_BASE_URL") + "/chat/completions"
    headers = {"Authorization": "Bearer " + setting("PINOCCHIO_API_KEY")}
    body = {"model": setting("PINOCCHIO_MODEL"), "messages": messages}
    response = httpx.post(url, headers=headers, json=body, timeout=600)
    if not response.is_success:
        sys.exit(f"The server answered {response.status_code}: {response.text}")
    return response.json()["choices"][0]["message"]


messages: list[Any] = []
for line in sys.stdin:
    messages.append({"role": "user", "content": line.strip()})
    reply = ask(messages)
    if reply["content"]:  # Servers refuse an empty one.
        messages.append(reply)
    print("agent>", reply["content"], flush=True)
