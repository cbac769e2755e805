"""A whole agent. The model remembers nothing, so we send it the whole list."""

import json
import os
import sys
from typing import Any

import httpx

try:
    URL = os.environ["PINOCCHIO_BASE_URL"].rstrip("/") + "/chat/completions"
    KEY = os.environ["PINOCCHIO_API_KEY"].strip() or "none"
    MODEL = os.environ["PINOCCHIO_MODEL"]
except KeyError as missing:
    sys.exit(f"Set {missing}, or start me with pinocchio serve.")

PROMPT = {"role": "system", "content": "You are a coding assistant. Be brief."}
HEADERS = {"Authorization": f"Bearer {KEY}", "Content-Type": "application/json"}

client = httpx.Client(headers=HEADERS, timeout=600)
messages: list[Any] = []  # the conversation, which is all that the model will know


def main() -> None:
    """Take one turn for each line, until the input ends."""
    while True:
        line = read_line("you> ")
        if not line:
            return
        try:
            if line.strip():
                turn(line.strip())
        except (httpx.HTTPError, RuntimeError) as error:
            show(f"[The turn has stopped. {error}]")


def turn(text: str) -> None:
    """Add the user's line to the list, and then the model's reply."""
    messages.append({"role": "user", "content": text})
    messages.append(ask())


def ask() -> Any:
    """Send the whole conversation, and show and return the model's reply."""
    choice = post({"model": MODEL, "messages": [PROMPT, *messages]})
    reply = choice["message"]
    text = reply.get("content") or ""  # It may be null, or missing.
    if text.strip():
        show(f"agent> {text}")
    if choice.get("finish_reason") == "length":
        show("[The reply was cut short, at the model's limit on its length.]")
    if not text.strip():
        raise RuntimeError("The reply was empty.")  # Kept, it would spoil the list.
    return reply


def post(body: Any) -> Any:
    """Make one request. The result has a `message` and a `finish_reason`."""
    # A reply can end in half an emoji, which UTF-8 cannot hold. That becomes "?".
    data = json.dumps(body, ensure_ascii=False).encode(errors="replace")
    response = client.post(URL, content=data)
    try:
        return response.json()["choices"][0]
    except (ValueError, LookupError, TypeError):  # It is an error, whatever its status.
        raise RuntimeError(f"HTTP {response.status_code}: {response.text}") from None


def read_line(prompt: str) -> str:
    """Return "" at the end of the input. Bytes that are not UTF-8 are replaced."""
    print(prompt, end="", flush=True)
    return sys.stdin.buffer.readline().decode(errors="replace")


def show(text: str) -> None:
    """Print without control codes: a terminal obeys them, and one can hide text."""
    safe = [char if char.isprintable() or char in "\n\t" else " " for char in text]
    print("".join(safe), flush=True)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:  # Ctrl-C
        sys.exit("\nStopped.")
