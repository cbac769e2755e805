"""The shell commands that the mock writes. A file's name is only ever a name."""

import shlex
import sys

PYTHON = "python" if sys.platform == "win32" else "python3"
# A demo has our own Python first on PATH, and a virtual environment has this name.
DEMO_PYTHON = PYTHON if sys.prefix == sys.base_prefix else "python"


def python(path: str) -> str:
    return f"{PYTHON} {quoted(path)}"


def quoted(path: str) -> str:
    """Neither the shell's syntax nor an option."""
    return shlex.quote(f"./{path}" if path.startswith("-") else path)
