"""Which language a command runs, as far as its words tell."""

import re
from collections.abc import Sequence
from enum import Enum, auto
from pathlib import PureWindowsPath


class Language(Enum):
    PYTHON = auto()
    NODE = auto()
    OTHER = auto()


# The name of an interpreter or of a source file.
SIGNS = {
    Language.PYTHON: r"(python|pypy)[\d.]*[tw]?|py|.*\.py",
    Language.NODE: r"node(js)?|np[mx]|tsx|.*\.[cm]?[jt]s",
    Language.OTHER: r"deno|bun|.*\.[a-z]+",
}


def language_of(command: Sequence[str]) -> Language:
    """The first word that is a sign decides, so `env` or `uv run` may come before."""
    for word in command:
        name = PureWindowsPath(word).name.lower()  # That splits at either slash.
        name = name.removesuffix(".exe").removesuffix(".cmd")
        for language, sign in SIGNS.items():
            if re.fullmatch(sign, name):
                return language
    return Language.OTHER
