"""What a command would read. `cat .env` only reads, so a judge would approve it.
That question is for code, which passes a command only if it names what it opens."""

import os
import re
import shlex
from pathlib import Path

from shared.files.globs import Place
from shared.text import one_line

from ...permissions import Gate

MAX_COMMAND = 300  # characters
# Ordinary characters, the ~ of HEAD~1, and quotes in which the shell expands nothing.
PLAIN = r"""([\w ./=:,@%+^#|&;<>-]|(?<=\w)~|'[^']*'|"[^"$`\\]*")*"""
# These read files or variables that the command does not name.
INDIRECT = [
    r"(?<![\w.-])(env|printenv|set|export|declare|typeset|ENVIRON|ps)(?![\w.-])",
    r"(?<![\w.-])(cd|pushd|xargs|eval|sh|bash|dash|zsh|rg|ag|ack|rgrep)(?![\w.-])",
    r"grep .*(?<!\S)(-\w*[rRd]|--rec|--der|--di)\S*|git (.* )?grep",
    r" (-exec|-ok|--files0)",
]
LISTS_NAMES = {"ls", "find", "tree", "du"}  # Given a folder, these open no file in it.


def objection(command: str, gate: Gate) -> str:
    """Why this command is not for the judge to approve. Empty if it may be."""
    if len(command) > MAX_COMMAND or not command.isprintable():
        return f"it is not one line of up to {MAX_COMMAND} characters"
    if not re.fullmatch(PLAIN, command):
        return "a wildcard, a variable or other shell syntax hides what it reads"
    lexer = shlex.shlex(command, posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    words = list(lexer)
    for pattern in INDIRECT:
        if found := re.search(pattern, " ".join(words)):
            return f"`{one_line(found[0], 40)}` can read what it does not name"
    only_lists = command.split()[0] in LISTS_NAMES
    for word in words:
        only_lists = only_lists and not re.search("[|&;]", word)  # the next program
        for name in names_in(word):
            if problem := problem_with(name, only_lists, gate):
                return f"{one_line(name, 60)} {problem}"
    return ""


def names_in(word: str) -> list[str]:
    """A name may be part of a word: `HEAD:.env`, `--file=.env` or `-f.env`."""
    names = [word, *re.split(r"""[\s=:,@'"()<>|&;]""", word)]
    if option := re.match(r"-\w+", word):
        names += [word[start:] for start in range(2, option.end() + 1)]
    return [name for name in names if name and name != "/dev/null"]


def problem_with(name: str, only_lists: bool, gate: Gate) -> str:
    """Any word may be a path, so each is put to the rules as if it were one."""
    path = gate.root / name
    real = Path(os.path.realpath(path))
    if not (path.is_relative_to(gate.root) and real.is_relative_to(gate.root)):
        top = Path(*path.parts[:2])  # There is no /x, so `sed -n /x/p` names no file.
        return "is outside the workspace" if os.path.lexists(top) else ""
    place = Place(gate.root, str(path))
    if any(gate.look_up(tool, place) != "allow" for tool in ("read_file", "list_dir")):
        return "is a secret, or a rule denies reading it"
    if os.path.isdir(path) and not only_lists:
        return "is a folder, which may hold a secret"
    return ""
