"""Answers a tool call twice: with the model's reply cut down, and with all of it."""

import sys

import httpx

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8765/v1"
tools = [{"type": "function", "function": {"name": "list_dir"}}]
request = {"role": "user", "content": "List the files."}


def post(*messages: object) -> httpx.Response:
    body = {"model": "mock", "messages": messages, "tools": tools}
    return httpx.post(url + "/chat/completions", json=body, trust_env=False)


reply = post(request).json()["choices"][0]["message"]
result = {"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": "a"}
trimmed = {name: reply[name] for name in ("role", "content", "tool_calls")}
refused, accepted = post(request, trimmed, result), post(request, reply, result)
print("Without its reasoning:", refused.status_code, refused.json()["error"]["message"])
print("With it:", accepted.status_code)
