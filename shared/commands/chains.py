"""Splitting a command line. We parse a small part of the grammar that bash and sh
share, and give up on a line that has anything else. Giving up costs one question."""

import os
import re
import shlex
from pathlib import Path

from shared.commands import process
from shared.commands.denials import started

SYNTAX = r";&|<>$`(){}\n\r"  # Each can join a second action to a command.
# Ordinary characters, an escaped one, and quotes in which the shell expands nothing.
WORD = (
    rf"""(?:[^{SYNTAX}\s'"\\]|\\[^{SYNTAX}]|'[^']*'|"(?:[^"$`\\]|\\.|\$(?="))*+")++"""
)
TOKEN = re.compile(rf"[ \t]+|2>&1(?![^ \t;&|])|(&&|\|\||[;|])|({WORD})|(.)")
# In GBK and its like, the last byte of a character can swallow a backslash.
UNSAFE = re.compile(r"[\x00-\x08\n-\x1f\ud800-\udfff]|[^\x00-\x7f]\\")
# Keywords, and builtins that can run their arguments or change what a later part means.
SPECIAL = re.compile(
    r"(!|\.|alias|bind|builtin|case|command|compgen|coproc|declare|do|done|elif|else"
    r"|enable|esac|eval|exec|export|fc|fi|for|function|getopts|hash|history|if|jobs|let"
    r"|local|mapfile|popd|pushd|read|readarray|readonly|select|set|shopt|source|then"
    r"|time|trap|typeset|unset|until|wait|while|chdir)( |$)"
    r"|(printf|test) .*(-v|%[^a-zA-Z]*[hjlLtz]*n|[*?[])|\S*[*?[]"
)
MAX_LINE = 10_000  # characters
MAX_FOLDERS = 20

Part = tuple[str, list[str]]  # the operator before a command, and its words as written


def split(line: str) -> list[str]:
    """The commands that `&&`, `||`, `;` and `|` join, each without its `2>&1`.
    Empty unless we understand all of the line."""
    parts = [words for _, words in parse(line)]
    if not parts or any(SPECIAL.match(" ".join(unquoted(words))) for words in parts):
        return as_one(line)
    if any("=" in words[0] or any(w[0] == "#" for w in words) for words in parts):
        return []  # an assignment or a comment
    if process.find_shell()[0] == "PowerShell":
        return as_one(line)
    return [" ".join(words) for words in parts]


def as_one(line: str) -> list[str]:
    """With none of the characters that join, a line is one command in any shell."""
    has_more = re.search(rf"[{SYNTAX}]|^\s*\S*=|(^|\s)#", line)
    return [] if has_more else [line]


def pieces(line: str) -> list[str]:
    """All that a deny is compared with: the line, its parts as they are written, and
    each command that it would start. All are in lower case."""
    found = [line, *split(line), *started(line)]
    return [" ".join(piece.lower().split()) for piece in found]


def parse(line: str) -> list[Part]:
    if len(line) > MAX_LINE or UNSAFE.search(line):
        return []
    parts: list[Part] = [(";", [])]
    for operator, word, other in TOKEN.findall(line.strip(" \t").removesuffix(";")):
        if other:
            return []
        if operator:
            parts.append((operator, []))
        elif word:
            parts[-1][1].append(word)
    return parts if all(words for _, words in parts) else []


def unquoted(words: list[str]) -> list[str]:
    return shlex.split(" ".join(words))


def stays_inside(line: str, root: Path) -> bool:
    """Whether each `cd` ends in the workspace, whichever parts fail or are skipped."""
    here = visited = {"."}  # where the shell may be, and where it may ever have been
    program = ""
    for operator, words in parse(line):
        # What came before may have stopped anywhere, and a piped `cd` does not last.
        if operator in (";", "||") or (operator, program) == ("|", "cd"):
            here = visited
        program, *arguments = unquoted(words)
        if program == "cd":
            reached = {after_cd(folder, arguments, root) for folder in here}
            visited = visited | reached
            exists = any(os.path.isdir(root / folder) for folder in reached)
            if "" in reached or not exists or len(visited) > MAX_FOLDERS:
                return False
            here = reached if operator in (";", "&&") else visited
    return True


def after_cd(folder: str, arguments: list[str], root: Path) -> str:
    """Where `cd` goes from `folder`. Empty unless that is surely in the workspace."""
    if len(arguments) != 1 or re.search(r"^-|^$|[*?[~\\]", target := arguments[0]):
        return ""
    if os.getenv("CDPATH") and target.split("/")[0] not in ("", ".", ".."):
        return ""
    if os.name == "nt" and re.match(r"/|\w:(?!/)", target):  # Git Bash has its own `/`.
        return ""
    # The shell takes `link/..` for the link's folder, or else for its target's.
    logical = os.path.normpath(os.path.join(folder, target))
    real = os.path.realpath(root / folder / target)
    if logical.split(os.sep)[0] == ".." or real != os.path.realpath(root / logical):
        return ""
    return logical if Path(real).is_relative_to(root) else ""
