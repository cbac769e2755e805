"""Finds a stage's extras. Each is a folder, and its `__init__.py` declares its flag."""

import argparse
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.errors import UsageError


def command(text: str) -> str:
    if not text.strip():  # as from a shell variable that is not set
        raise argparse.ArgumentTypeError("the command is empty")
    return text


@dataclass
class Flag:
    """It turns its extra on, and its value becomes `options.settings[EXTRA]`."""

    name: str
    metavar: str
    help: str
    parse: Callable[[str], Any] = command
    only_once: str = ""  # What to do instead of repeating it. Empty: it makes a list.


def names(folder: Path) -> list[str]:
    found = {path.parent.name for path in folder.glob("extras/*/__init__.py")}
    return sorted(found - stages.commands(folder).keys())


def script_of(folder: Path, name: str) -> str:
    """The module that holds an extra's rules for the mock, and its demo."""
    return f"{stages.package_of(folder)}.extras.{name}.script"


def flags(folder: Path) -> dict[str, Flag]:
    """By the extra's name. A folder that declares none borrows ours."""
    if not names(folder):
        folder = stages.STAGES[-1]
    modules = {name: stages.load(folder, f"extras.{name}") for name in names(folder)}
    return {name: m.FLAG for name, m in modules.items() if hasattr(m, "FLAG")}


def add_flags(parser: argparse.ArgumentParser, folder: Path) -> None:
    add = parser.add_argument_group("extras, all off by default").add_argument
    choices = f"any of {', '.join(names(folder))}"
    add("--with", dest="extras", action="append", metavar="A,B", help=choices)
    for name, flag in flags(folder).items():
        words: dict[str, Any] = {"metavar": flag.metavar, "help": flag.help}
        add(flag.name, dest=name, type=flag.parse, action="append", **words)


def take_chosen(given: dict[str, Any], folder: Path) -> dict[str, Any]:
    """Take the extras' flags out of `given`, and return the options that they set."""
    chosen = re.findall(r"[^,\s]+", ",".join(given.pop("extras", [])).lower())
    settings = {}
    for name, flag in flags(folder).items():
        if name in given:
            values = given.pop(name)
            if flag.only_once and len(values) > 1:
                raise UsageError(f"Give {flag.name} once. {flag.only_once}")
            settings[name] = values[0] if flag.only_once else values
        elif name in chosen:
            raise UsageError(f"The extra {name} needs {flag.name} {flag.metavar}.")
    chosen, known = list(dict.fromkeys([*chosen, *settings])), names(folder)
    if chosen and not known:
        raise UsageError(f"{folder.name} has no extras. Use them with `pinocchio v5`.")
    for name in chosen:
        if name in stages.commands(folder):
            raise UsageError(f"{name} is a command. Run `pinocchio {name}`.")
        if name not in known:
            raise UsageError(f"There is no extra '{name}'. Use {', '.join(known)}.")
    return {"extras": chosen, "settings": settings}
