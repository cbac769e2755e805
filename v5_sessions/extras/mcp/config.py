"""Reads an `mcpServers` file. A mistake in one server's entry costs only that one."""

import json
import os
import re
from pathlib import Path
from typing import Any

from shared.errors import UsageError
from shared.files.disk import expand_home
from shared.schema import Json

ENTRY = '{"command": "PROGRAM", "args": ["WORD", ...], "env": {"NAME": "VALUE"}}'
KEYS = {"command", "args", "env", "cwd", "type", "disabled", "description"}


class Verbatim(str):
    """Text from an editor, in which a ${NAME} is not ours to fill in."""


def entries_in(file: Path) -> Json:
    advice = 'Write it like {"mcpServers": {"NAME": ' + ENTRY + "}}."
    try:
        data = json.loads(file.read_bytes())
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot read {file}: {error}. {advice}") from None
    match data:
        case {"mcpServers": dict(entries)}:
            return {
                name: entry
                for name, entry in entries.items()
                if not (isinstance(entry, dict) and entry.get("disabled"))
            }
    raise UsageError(f'{file} has no "mcpServers". {advice}')


def launch_of(entry: Any) -> Json:
    """The command, args, env and cwd, or a ValueError that says what to do."""
    match {"args": [], "env": {}, "cwd": "."} | entry if type(entry) is dict else None:
        case {
            "command": str(command),
            "args": list(args),
            "env": dict(env),
            "cwd": str(cwd),
        }:
            return {
                "command": expand_home(expanded(command)),
                "args": [expanded(word) for word in args],
                "env": {name: expanded(value) for name, value in env.items()},
                "cwd": expand_home(expanded(cwd)),
            }
        case {"url": _}:
            raise ValueError("it has a URL, and only stdio servers are supported")
    raise ValueError(f"its entry must be like {ENTRY}")


def expanded(value: object) -> str:
    """As text, with each ${NAME} or ${NAME:-default} taken from the environment."""

    def variable(found: re.Match[str]) -> str:
        name, default = found.groups()
        if default is not None:
            return os.environ.get(name) or default
        if name not in os.environ:
            raise ValueError(f"it uses {found[0]}, so set {name} in your shell")
        return os.environ[name]

    if isinstance(value, Verbatim):
        return str(value)
    text = value if isinstance(value, str) else json.dumps(value)
    return re.sub(r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}", variable, text)
