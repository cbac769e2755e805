"""Confines a command with bubblewrap, which Linux has and other systems do not.

The command gets no network. It can read the system's programs and this Python, and it
can write in the workspace and in an empty /tmp of its own. Nothing else is there.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from shared.text import one_line

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store"]
# Not all of a prefix, which may be ~/.local or the home folder itself.
PYTHON_PARTS = ["bin", "lib", "lib64", "pyvenv.cfg"]


def wrap(
    argv: Sequence[str],
    workspace: Path,
    readable: Sequence[Path] = (),
    hidden: Sequence[Path] = (),
) -> list[str]:
    """The command that runs `argv` confined. Start it inside the workspace.

    `readable` adds files or folders. `hidden` names folders that must look empty even
    if they lie inside something visible. The environment is the caller's to filter.
    """
    shown = [*map(Path, SYSTEM), *python_paths(), *readable]
    # By its whole path: PATH may have `.` in it, and the workspace a file called bwrap.
    program = os.path.abspath(shutil.which("bwrap") or "/usr/bin/bwrap")
    words = [program, "--unshare-all", "--die-with-parent", "--new-session"]
    words += ["--cap-drop", "ALL"]  # Otherwise root could undo the mounts.
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    words += ["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"]
    for path in shown:
        words += ["--ro-bind-try", str(path), str(path)]
    words += ["--bind", str(workspace), str(workspace)]
    for folder in hidden:
        for place in appearances(folder, [*shown, workspace]):
            words += ["--tmpfs", str(place)]
    # /proc/sys holds the whole machine's settings, which root could otherwise write.
    return [*words, "--remount-ro", "/proc", "--remount-ro", "/", "--", *argv]


def why_unavailable() -> str:
    """Why no command can be confined on this machine. Empty if one can."""
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux"
    if not shutil.which("bwrap"):
        return "bubblewrap is not installed (on Debian: apt install bubblewrap)"
    with tempfile.TemporaryDirectory() as folder:
        argv = wrap([sys.executable, "-I", "-c", ""], Path(folder))
        tried = subprocess.run(
            argv, cwd=folder, capture_output=True, text=True, errors="replace"
        )
    if tried.returncode:
        return f"bubblewrap is installed, but fails ({one_line(tried.stderr, 200)})"
    return ""


def python_paths() -> list[Path]:
    """This Python's files: its environment, and each link on the way to the program."""
    program = Path(sys.executable)
    prefixes = [Path(sys.prefix), Path(sys.base_prefix)]
    while program.is_symlink():
        program = Path(os.path.normpath(program.parent / program.readlink()))
        prefixes.append(program.parent.parent)
    paths = [
        prefix / part for prefix in dict.fromkeys(prefixes) for part in PYTHON_PARTS
    ]
    # One environment may borrow another's packages.
    paths += [Path(entry) for entry in sys.path if entry.endswith("site-packages")]
    return [path for path in paths if not any(map(path.is_relative_to, SYSTEM))]


def appearances(folder: Path, mounts: Sequence[Path]) -> list[Path]:
    """Where a folder can be seen. In a venv it is under both lib and lib64."""
    real = folder.resolve()
    return [
        mount / real.relative_to(mount.resolve())
        for mount in mounts
        if real.is_dir() and real.is_relative_to(mount.resolve())
    ]
