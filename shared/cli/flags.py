"""A stage's command line. Each stage takes its own flags and the earlier ones."""

import argparse
import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NoReturn

from shared.cli import stages
from shared.errors import UsageError
from shared.files.disk import expand_home
from shared.llm.apis import APIS
from shared.llm.providers import PROVIDERS
from shared.options import Options

FAULTS = {
    "rate-limit": "answers 429, with a wait of two seconds",
    "server-error": "answers 503",
    "bad-key": "answers 401",
    "cut-stream": "hangs up in the middle of a reply",
    "empty-reply": "thinks, and then says nothing",
    "empty-summary": "says nothing when it is asked for a summary",
    "broken-arguments": "sends half of a tool call's JSON",
    "overflow": "refuses a request of over 1,500 tokens as too long",
    "slow": "streams slowly enough to try Ctrl-C",
}
SETTINGS = ("PINOCCHIO_PROVIDER", "PINOCCHIO_MODEL", "PINOCCHIO_BASE_URL")


class Parser(argparse.ArgumentParser):
    """Takes no abbreviations, and reports wrong usage in one line."""

    def __init__(self, prog: str, description: str = "", **more: Any) -> None:
        super().__init__(prog, description=description, allow_abbrev=False, **more)

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def knows(self, word: str) -> bool:
        """False for a flag that this parser lacks, and for a call for help."""
        name = word.partition("=")[0]
        known = name in self._option_string_actions or not name.startswith("-")
        return known and name not in ("-h", "--help")


def parse(folder: Path, argv: Sequence[str]) -> Options:
    stage = stages.number_of(folder)
    parser = parser_for(stage)
    # Extras cost nothing when they are off: only a flag that is not ours loads them.
    if stage >= 5 and not all(map(parser.knows, argv)):
        from shared.cli import extras

        extras.add_flags(parser, folder)
        given = vars(parser.parse_args(argv))
        given |= extras.take_chosen(given, folder)
        scripts = [extras.script_of(folder, name) for name in given["extras"]]
    else:
        given, scripts = vars(parser.parse_args(argv)), []
    if "session" in given and "resume_latest" in given:
        raise UsageError("Name a session file or use --continue, but not both.")
    if not given.get("prompt", "none given").strip():
        raise UsageError('The prompt is empty. Write it like this: -p "hello".')
    if "session" in given:
        given["session"] = home_path(given["session"])
    if stage >= 2 and "workspace" not in given:
        given["workspace"] = default_workspace(folder.name, has_gate=stage >= 3)
    if (folder / "script.py").exists():
        scripts.insert(0, f"{stages.package_of(folder)}.script")
    return Options(**with_environment(given), scripts=scripts)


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
        usual = "here; in the tutorial's checkout, " if stage >= 3 else ""
        where = f"the workspace (default: {usual}playground/)"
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
    return parser


def add_model_flags(parser: Parser) -> None:
    add = parser.add_argument
    names = f"{', '.join(PROVIDERS)} (the default)"
    add("--provider", type=provider_name, metavar="NAME", help=names)
    add("--model", metavar="NAME", help="needed by all but deepseek and mock")
    add("--base-url", metavar="URL", help="any server that speaks the API")
    usual = "default: messages at anthropic's address, responses at openai's, else chat"
    add("--api", type=str.lower, choices=APIS, help=usual)
    extra = "JSON, or @FILE, to merge into each request"
    add("--extra-body", type=json_object, metavar="JSON", help=extra)


def model_choices(args: argparse.Namespace) -> dict[str, Any]:
    """Those of `add_model_flags` that were given, as options."""
    names = ["provider", "model", "base_url", "api", "extra_body"]
    return {name: vars(args)[name] for name in names if vars(args)[name] is not None}


def provider_name(text: str) -> str:
    return text.lower().replace(".", "").replace("-", "")


def with_environment(given: dict[str, Any]) -> dict[str, Any]:
    """Flags beat the environment. Each key goes only where it was meant to go."""
    provider, model, base_url = (os.environ.get(name, "").strip() for name in SETTINGS)
    if "provider" not in given:
        if "base_url" in given:
            provider = ""  # or its key would go to an address that is not its own
        given = {"provider": provider, "model": model, "base_url": base_url} | given
    given["provider"] = provider_name(given["provider"])
    return given


def default_workspace(name: str, has_gate: bool) -> Path:
    """Here, but not in the tutorial's own files, and not for a stage with no gate."""
    here = Path.cwd()
    checkout = stages.checkout_around(here)
    if checkout and checkout / "playground" in here.parents:
        return here
    if has_gate and not checkout:
        return here
    playground = (checkout or here) / "playground" / name
    if not playground.exists():
        stages.copy_sample(playground)
    return playground


def directory(text: str) -> Path:
    path = expand_home(text)
    if not os.path.isdir(path):
        raise argparse.ArgumentTypeError(f"'{text}' is not a folder; make it first")
    return Path(path).resolve()


def home_path(text: str) -> Path:
    return Path(expand_home(text))


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"use a whole number above 0, not '{text}'")
    return int(text)


def json_object(text: str) -> dict[str, Any]:
    try:
        value = json.loads(Path(text[1:]).read_bytes() if text[:1] == "@" else text)
    except (OSError, ValueError) as error:
        raise argparse.ArgumentTypeError(f"give JSON or @FILE ({error})") from error
    if not isinstance(value, dict) or value.keys() & {"messages", "input", "tools"}:
        advice = 'give an object such as {"temperature": 0}, without messages or tools'
        raise argparse.ArgumentTypeError(advice)
    return value
