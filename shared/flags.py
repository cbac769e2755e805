"""A stage's command line. Each stage takes its own flags and the earlier ones."""

import argparse
import json
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from shared import stages
from shared.errors import UsageError
from shared.options import Options
from shared.providers import PROVIDERS

FAULTS = {
    "rate-limit": "answers 429, with a wait of two seconds",
    "server-error": "answers 503",
    "bad-key": "answers 401",
    "cut-stream": "hangs up in the middle of a reply",
    "empty-reply": "thinks, and then says nothing",
    "broken-arguments": "sends half of a tool call's JSON",
    "overflow": "refuses a request of over 1,500 tokens as too long",
    "slow": "streams slowly enough to try Ctrl-C",
}
EXTRA_FLAGS = {"verify": "--verify CMD", "hooks": "--hook CMD", "mcp": "--mcp FILE"}
SETTINGS = ("PINOCCHIO_PROVIDER", "PINOCCHIO_MODEL", "PINOCCHIO_BASE_URL")


class Parser(argparse.ArgumentParser):
    """Takes no abbreviations, and reports wrong usage in one line."""

    def __init__(self, prog: str, description: str = "", **more: Any) -> None:
        super().__init__(prog, description=description, allow_abbrev=False, **more)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")


def parse(folder: Path, argv: Sequence[str]) -> Options:
    stage = stages.number_of(folder)
    given = vars(parser_for(stage).parse_args(argv))
    if "session" in given and "resume_latest" in given:
        raise UsageError("Name a session file or use --continue, but not both.")
    if not given.get("prompt", "none given").strip():
        raise UsageError('The prompt is empty. Write it like this: -p "hello".')
    if "session" in given:
        given["session"] = home_path(given["session"])
    if "verify" in given:
        given["verify"], *more = given["verify"]
        if more:
            raise UsageError('Give --verify once. For two checks, write "A && B".')
    given["extras"] = chosen_extras(given, folder)
    if stage >= 2 and "workspace" not in given:
        given["workspace"] = default_workspace(folder.name)
    options = Options(**with_environment(given))
    if (folder / "script.py").exists():
        options.scripts = [f"{stages.package_of(folder)}.script"]
    for name in options.extras:
        options.scripts.append(f"{stages.package_of(folder)}.extras.scripts.{name}")
    return options


def chosen_extras(given: dict[str, Any], folder: Path) -> list[str]:
    """Those named by --with, and those whose own flag is there."""
    names = re.findall(r"[^,\s]+", ",".join(given.get("extras", [])).lower())
    for name in names:
        if name not in stages.EXTRAS:
            choices = ", ".join(sorted(stages.EXTRAS))
            raise UsageError(f"There is no extra '{name}'. Use {choices}.")
        if name in EXTRA_FLAGS and name not in given:
            raise UsageError(f"The extra {name} needs {EXTRA_FLAGS[name]}.")
    names += [name for name in EXTRA_FLAGS if name in given]
    if names and not (folder / "extras").is_dir():
        raise UsageError(f"{folder.name} has no extras. Use them with `pinocchio v5`.")
    return list(dict.fromkeys(names))


def parser_for(stage: int) -> Parser:
    idea = stages.NAMES[stage - 1][3:]
    about = f"Stage {stage}: {idea}. With no options, it talks to a scripted mock."
    parser = Parser(f"pinocchio v{stage}", about, argument_default=argparse.SUPPRESS)
    add_model_flags(parser)
    add = parser.add_argument
    add("-p", "--print", dest="prompt", help="run one turn, print its answer and exit")
    add("--json", action="store_true", help="write events, one JSON object a line")
    add("--wire", action="store_true", help="show each request and reply")
    faults = f"the mock misbehaves once: {', '.join(FAULTS)}"
    add("--fault", choices=FAULTS, metavar="NAME", help=faults)
    if stage >= 2:
        where = "the workspace (default: here; in the tutorial's checkout, playground/)"
        add("--cwd", dest="workspace", type=directory, metavar="DIR", help=where)
        add("--max-steps", type=positive, metavar="N", help="per turn (default: 50)")
    if stage >= 3:
        add("--yes", action="store_true", help="answer every question with yes")
        add("--allow", action="append", metavar="TOOL[:GLOB]", help="run it unasked")
        add("--deny", action="append", metavar="TOOL[:GLOB]", help="never run it")
    if stage >= 4:
        budget = "compact past this size (default: 24000)"
        add("--budget", type=positive, metavar="TOKENS", help=budget)
    if stage >= 5:
        file = "resume this file, or start it (default: a new one in .pinocchio/)"
        add("session", nargs="?", metavar="SESSION.jsonl", help=file)
        last = "resume the latest session in this workspace's .pinocchio/"
        add("-c", "--continue", dest="resume_latest", action="store_true", help=last)
        add = parser.add_argument_group("extras, all off by default").add_argument
        names = f"any of {', '.join(sorted(stages.EXTRAS))}"
        add("--with", dest="extras", action="append", metavar="A,B", help=names)
        check = "must pass after each turn"
        add("--verify", type=command, action="append", metavar="CMD", help=check)
        hook = "gets each call as JSON, and may veto it"
        add(
            "--hook",
            dest="hooks",
            type=command,
            action="append",
            metavar="CMD",
            help=hook,
        )
        add("--mcp", type=home_path, metavar="FILE", help="an mcpServers file to start")
    return parser


def add_model_flags(parser: Parser) -> None:
    add = parser.add_argument
    names = f"{', '.join(PROVIDERS)} (the default)"
    add("--provider", metavar="NAME", help=names)
    add("--model", metavar="NAME", help="needed by all but deepseek and mock")
    add("--base-url", metavar="URL", help="any Chat Completions server")
    extra = "JSON, or @FILE, to merge into each request"
    add("--extra-body", type=json_object, metavar="JSON", help=extra)


def with_environment(given: dict[str, Any]) -> dict[str, Any]:
    """Flags beat the environment. Each key goes only where it was meant to go."""
    provider, model, base_url = (os.environ.get(name, "").strip() for name in SETTINGS)
    if "provider" not in given:
        if "base_url" in given:
            provider = ""  # or its key would go to an address that is not its own
        given = {"provider": provider, "model": model, "base_url": base_url} | given
    given["provider"] = given["provider"].lower().replace(".", "").replace("-", "")
    return given


def default_workspace(name: str) -> Path:
    """Here, unless that would set an agent loose on the tutorial's own files."""
    here = Path.cwd()
    checkout = stages.checkout_around(here)
    if checkout is None or checkout / "playground" in here.parents:
        return here
    playground = checkout / "playground" / name
    if not playground.exists():
        stages.copy_sample(playground)
    return playground


def directory(text: str) -> Path:
    path = os.path.expanduser(text)
    if not os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder; make it first")
    return Path(path).resolve()


def home_path(text: str) -> Path:
    return Path(os.path.expanduser(text))


def command(text: str) -> str:
    if not text.strip():  # as from a shell variable that is not set
        raise argparse.ArgumentTypeError("the command is empty")
    return text


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"use a whole number above 0, not '{text}'")
    return int(text)


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(Path(text[1:]).read_bytes() if text[:1] == "@" else text)
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"give JSON or @FILE ({error})") from error
    if not isinstance(value, dict) or value.keys() & {"messages", "tools"}:
        cure = 'give an object such as {"temperature": 0}, without messages or tools'
        raise argparse.ArgumentTypeError(cure)
    return value
