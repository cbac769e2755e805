"""Copies a session of version 2's one_file_agent.py into the form that today's reads.

    python docs/examples/convert_session.py OLD.jsonl NEW.jsonl

That agent gave each call a stand-in result which it never saved, and its summaries
count those. So we write them out, and then every count is right as it stands.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

UNKNOWN = "error: interrupted, so the outcome is unknown"


def converted(data: bytes) -> list[Any]:
    messages: list[Any] = []
    waiting: dict[str, Any] = {}  # the stand-in results, by their call's id
    for number, line in enumerate(data.splitlines(), 1):
        try:
            entry = json.loads(line.strip() or "null")
        except ValueError:
            print(f"Line {number} is damaged, and was left out.", file=sys.stderr)
            continue
        if entry is None:
            continue
        if "summary" in entry:
            text = f"Summary of the conversation so far:\n{entry['summary']}"
            messages.append({"role": "user", "content": text, "cut": entry["replaces"]})
        elif "cut" in entry:
            sys.exit("That session is in today's form already.")
        elif entry["role"] == "tool":
            waiting.pop(entry["tool_call_id"], {}).update(entry)
        else:
            messages.append(entry)
            for call in entry.get("tool_calls") or []:
                result = {
                    "role": "tool",
                    "tool_call_id": call["id"],
                    "content": UNKNOWN,
                }
                waiting[call["id"]] = result
                messages.append(result)
    return messages


def private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


if len(sys.argv) != 3:
    sys.exit("Name the old session, and a new file for its copy.")
try:
    lines = [
        json.dumps(each) + "\n" for each in converted(Path(sys.argv[1]).read_bytes())
    ]
    with open(sys.argv[2], "x", encoding="utf-8", opener=private) as file:
        file.writelines(lines)
except (KeyError, TypeError):
    sys.exit(f"{sys.argv[1]} is not a session of one_file_agent.py.")
except OSError as error:
    sys.exit(f"{error.filename}: {error.strerror}. Nothing was changed.")
print(f"Wrote {sys.argv[2]}.")
