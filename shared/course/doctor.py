"""`pinocchio doctor`: what goes wrong in the first ten minutes, and what to do.

Each check returns what it found, or raises a Failure. None of them prints a key.
"""

import difflib
import os
import re
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import httpx

from shared.cli import stages
from shared.cli.flags import (
    SETTINGS,
    Parser,
    add_model_flags,
    model_choices,
    with_environment,
)
from shared.commands import process
from shared.errors import Failure, ModelError
from shared.llm import user
from shared.llm.client import Model
from shared.llm.endpoint import connect
from shared.llm.providers import COMPATIBLE, KEY_VARIABLES, PROVIDERS
from shared.mock.engine import Mock
from shared.mock.server import serving
from shared.options import Options
from shared.text import one_line
from shared.ui.base import UI

MINIMUM = (3, 11)
MAX_NAMES = 12  # A hosted provider may have hundreds of models.
READ_FILE = {
    "name": "read_file",
    "description": "Read a file.",
    "parameters": {"type": "object", "properties": {"path": {"type": "string"}}},
}


def main(argv: Sequence[str]) -> int:
    about = "Check this setup. With --provider or --base-url, make one real request."
    parser = Parser("pinocchio doctor", about)
    add_model_flags(parser)
    given = model_choices(parser.parse_args(argv))
    if given and not given.keys() & {"provider", "base_url"}:
        parser.error("To try a model, add --provider or --base-url")
    checks: dict[str, Callable[[], str]] = {
        "Python": python,
        "Install": install,
        "Console": console,
        "Shell": shell,
        "Folder": folder,
        "Mock": mock,
        "Keys": keys,
    }
    if given:
        checks["Model"] = lambda: model(Options(**with_environment(given)))
    status = 0
    for name, check in checks.items():
        try:
            verdict, text = "ok", check()
        except (Failure, OSError) as error:
            verdict, text, status = "FIX", str(error), 1
        print(f"{verdict:<4}{name:<9}{one_line(text, 1000)}", flush=True)
    return status


def python() -> str:
    version = ".".join(map(str, sys.version_info[:3]))
    if sys.version_info[:2] < MINIMUM:
        raise Failure(f"This is {version}. Make .venv again with Python 3.11 or newer.")
    return f"{version}, at {sys.executable}"


def install() -> str:
    checkout = stages.checkout_around(Path.cwd().resolve())
    if checkout and checkout != stages.ROOT:
        raise Failure(
            f"The copy in {stages.ROOT} is running, so your edits here do nothing. "
            f"In {checkout}, run: python -m pip install -e ."
        )
    return f"running from {stages.ROOT}"


def console() -> str:
    encoding = sys.stdout.encoding
    if not encoding.lower().startswith("utf"):
        raise Failure(
            f"Output is {encoding}, so some letters will show as codes. "
            "Set PYTHONIOENCODING to utf-8."
        )
    return encoding


def shell() -> str:
    if problem := process.why_no_shell():
        advice = "Put bash on your PATH. On Windows, install Git for Windows."
        raise Failure(f"{problem} {advice}")
    return process.find_shell()[0]


def folder() -> str:
    here = Path.cwd()
    for place, advice in [(here, "Work in a folder of your own"), (None, "Set TMPDIR")]:
        try:
            with tempfile.TemporaryFile(dir=place, buffering=0) as file:
                file.write(b"x")
        except OSError as error:
            where = place or "the temporary folder"
            raise Failure(
                f"Cannot write to {where}: {error.strerror}. {advice}."
            ) from None
    return f"{here} can be written to"


def mock() -> str:
    """Over a real port, as `pinocchio serve` will need."""
    try:
        with serving(Mock().handle) as server:
            options = Options(base_url=server.url, model="mock")
            client = connect(options)
            client.key = ""
            reply = client.complete([user("My name is Ada.")], UI(options))
    except OSError as error:
        advice = "Let Python use 127.0.0.1 in your firewall."
        raise Failure(f"No port can be opened: {error.strerror}. {advice}") from None
    if "Ada" not in reply["content"]:
        raise Failure("Its answer was wrong. Restore shared/ with git.")
    return "it answers on loopback"


def keys() -> str:
    here = Path.cwd()
    for place in (here, stages.checkout_around(here) or here):
        for name in names_in(place / ".env"):
            if name in KEY_VARIABLES and not os.environ.get(name, "").strip():
                raise Failure(
                    f"{name} is in {place / '.env'}, which is never read. Set it in "
                    f'your shell: export {name}=... (PowerShell: $env:{name} = "...")'
                )
    found = [name for name in [*sorted(KEY_VARIABLES), *SETTINGS] if os.getenv(name)]
    return f"set: {', '.join(found)}" if found else "none set, and the mock needs none"


def names_in(file: Path) -> list[str]:
    """The variables that have a value there."""
    if not file.is_file():  # .env is also a common name for a virtual environment.
        return []
    # Names are ASCII. Keeping only that drops a BOM, and the NULs of UTF-16.
    text = re.sub(rb"[^\t-~]", b"", file.read_bytes()).decode()
    assignment = r"""(?im)^[ \t]*(?:export |set |\$env:)? *(\w+) *= *["']?[^\s"'#]"""
    return [name.upper() for name in re.findall(assignment, text)]


def model(options: Options) -> str:
    if not options.model and not PROVIDERS.get(options.provider, COMPATIBLE).model:
        client = connect(replace(options, model="?"))
        raise Failure(f"Add --model NAME. {other_models(client)}")
    client = connect(options)
    notices = list(client.notices)  # about its window
    tools = [{"type": "function", "function": READ_FILE}]
    try:
        reply = client.complete([user("Read greet.py.")], UI(options), tools)
    except ModelError as error:
        raise Failure(f"{error} {other_models(client)}") from None
    if "read_file" not in [c["function"]["name"] for c in reply.get("tool_calls", [])]:
        raise Failure(
            f"{client.name} answers, so v1 will work, but it did not call the tool. "
            "Choose a model that can, and see the traps in docs/providers.md."
        )
    found = f"{client.name} answers on --api {client.api.name}, and can call tools"
    if client.window and not notices:
        notices.append(f"Ollama's window for it is {client.window:,} tokens.")
    return " ".join([f"{found}.", *notices]) if notices else found


def other_models(client: Model) -> str:
    """The server's own list, nearest first, if it has one and our name is not on it."""
    path = client.url.path.removesuffix(client.api.path) + "/models"
    url, headers = client.url.copy_with(path=path), client.authorization()
    try:
        listed = client.http.get(url, headers=headers, timeout=5).json()["data"]
        names = [str(entry["id"]) for entry in listed or []]
    except (httpx.HTTPError, ValueError, LookupError, TypeError):
        return ""
    if client.name in names or f"{client.name}:latest" in names:  # Ollama adds a tag.
        return ""
    if not names:
        return "The server has no models. Download or load one first."
    nearest = difflib.get_close_matches(client.name, names, MAX_NAMES, cutoff=0)
    more = f", and {len(names) - MAX_NAMES} more" if len(names) > MAX_NAMES else ""
    return f"The server's models are: {', '.join(nearest)}{more}."
