"""A search tool. It finds the lines that matter, so that the model need not read
every file, and pay for each one again with every later request."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

from shared.files.disk import MAX_FILE, read_lines

from ...tools import Action, Tool

MAX_MATCHES = 50
MAX_LINE = 200  # characters
ABOUT = """Find the lines that contain `pattern`, which is plain text. Case matters.
`path` is a file or a folder (default: the whole project). Gives file:line: text.
Binary and UTF-16 files are skipped."""
SCHEMA = {
    "type": "object",
    "properties": {
        "pattern": {"type": "string"},
        "path": {"type": "string", "default": "."},
    },
    "required": ["pattern"],
}
MayRead = Callable[[Path], bool]


def search_tool(workspace: Path, may_read: MayRead = lambda file: True) -> Tool:
    """The model gives search's last two arguments, and we give the first two.

    Stage 2 has no rules about which files may be read. `may_read` is for later.
    """
    return Tool("search", ABOUT, SCHEMA, partial(search, workspace.resolve(), may_read))


def search(workspace: Path, may_read: MayRead, pattern: str, path: Path) -> Action:
    """The toolbox has checked `path`. The files below it are for us to check."""

    def run() -> str:
        if not path.is_dir():
            read_lines(path)  # It raises the reason, if this one file cannot be read.
        files = filter(may_read, files_in(path))
        found = list(islice(matches(workspace, pattern, files), MAX_MATCHES + 1))
        if len(found) > MAX_MATCHES:
            found[-1] = "[There are more. Give a longer pattern, or a narrower path.]"
        return "\n".join(found) or "No line matches."

    return Action(run)


def matches(workspace: Path, pattern: str, files: Iterator[Path]) -> Iterator[str]:
    for file in files:
        if not file.resolve().is_relative_to(workspace):  # a link that leads out
            continue
        name = file.relative_to(workspace).as_posix()
        try:
            lines, _ = read_lines(file)
        except ValueError:  # One picture must not end the search.
            continue
        except OSError as error:
            yield f"[{name} was not searched: {error.strerror}.]"
            continue
        if file.stat().st_size > MAX_FILE:  # Silence would mean "it is not there".
            yield f"[Only the first 10 MB of {name} were searched.]"
        for number, line in enumerate(lines, 1):
            if pattern in line:
                yield f"{name}:{number}: {line.strip()[:MAX_LINE]}"


def files_in(path: Path) -> Iterator[Path]:
    """Names that begin with a dot, such as .git and .env, are left out."""
    if not path.is_dir():
        yield path
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for name in sorted(names):
            if not name.startswith(".") and os.path.isfile(Path(folder, name)):
                yield Path(folder, name)
