"""Confines a command with bubblewrap, which Linux has and other systems do not.

The command gets no network. It can read the system's programs and this Python, and it
can write in the workspace and in an empty /tmp of its own. Nothing else is there.
"""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Collection, Sequence
from pathlib import Path

from shared.files.globs import hops
from shared.text import one_line

SYSTEM = ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store"]
# Not all of a prefix, which may be ~/.local or the home folder itself.
PYTHON_PARTS = ["bin", "lib", "lib64", "pyvenv.cfg"]
MAX_PROCESSES = 500  # and threads, for a student's code
NO_NAMESPACE = r"RTM_NEW(ADDR|LINK)|[ug]id map|namespace"
APPARMOR = (
    ". It needs user namespaces, which a container may forbid, and which AppArmor "
    "restricts from Ubuntu 24.04 on. There, give bwrap an AppArmor profile, as "
    "v5_sessions/extras/sandbox/README.md shows"
)


def wrap(
    argv: Sequence[str],
    workspace: Path,
    readable: Sequence[Path] = (),
    hidden: Collection[Path] = (),
    frozen: Collection[Path] = (),
) -> list[str]:
    """The command that runs `argv` confined. Start it inside the workspace, and with
    `process.run`, which keeps it from our terminal.

    `readable` adds files or folders. `hidden` names what must stay out of sight even
    inside something visible: a folder looks empty, and a file cannot be opened.
    `frozen` names what is read-only in the workspace. Neither kind can be renamed, nor
    can a folder above it. The environment is the caller's to filter.
    """
    shown = [*map(Path, SYSTEM), *python_paths(), *readable]
    program = find_bwrap(workspace) or "/usr/bin/bwrap"
    # No --new-session: one that was stopped just as it left ours could live on.
    words = [program, "--unshare-all", "--die-with-parent"]
    words += ["--cap-drop", "ALL"]  # Otherwise root could undo the mounts.
    words += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    words += ["--setenv", "HOME", "/tmp", "--setenv", "TMPDIR", "/tmp"]
    for path in shown:
        words += ["--ro-bind-try", str(path), str(path)]
    words += ["--bind", str(workspace), str(workspace)]
    masked = {p for path in hidden for p in appearances(path, [*shown, workspace])}
    for folder in sorted(folders_above([*masked, *frozen], workspace)):
        words += ["--bind", str(folder), str(folder)]  # A mount point cannot be moved.
    for path in outermost(frozen):
        if path.exists() and not path.is_symlink():  # A mount would follow the link.
            words += ["--ro-bind", str(path), str(path)]
    for path in outermost(masked):
        if path.is_dir():
            words += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:  # No device can be opened on such a mount, so this gives an error.
            words += ["--ro-bind", "/dev/null", str(path)]
    # /proc/sys holds the whole machine's settings, which root could otherwise write.
    return [*words, "--remount-ro", "/proc", "--remount-ro", "/", "--", *argv]


def with_few_processes(argv: list[str]) -> list[str]:
    """For `wrap`. Before Linux 5.14, the user's other processes would count too."""
    kernel = [int(number) for number in re.findall(r"\d+", platform.release())]
    if kernel < [5, 14] or not os.path.exists("/usr/bin/prlimit"):
        return argv
    return ["/usr/bin/prlimit", f"--nproc={MAX_PROCESSES}", *argv]


def why_unavailable(workspace: Path | None = None) -> str:
    """Why no command can be confined on this machine. Empty if one can."""
    if sys.platform != "linux":
        return "bubblewrap runs only on Linux"
    if not (program := find_bwrap(workspace)):
        return "bubblewrap is not installed (on Debian: apt install bubblewrap)"
    with tempfile.TemporaryDirectory() as folder:
        argv = [program, *wrap([sys.executable, "-I", "-c", ""], Path(folder))[1:]]
        tried = subprocess.run(
            argv, cwd=folder, capture_output=True, text=True, errors="replace"
        )
    if tried.returncode:
        advice = APPARMOR if re.search(NO_NAMESPACE, tried.stderr) else ""
        said = one_line(tried.stderr, 200)
        return f"bubblewrap is installed, but fails ({said}){advice}"
    return ""


def find_bwrap(workspace: Path | None) -> str | None:
    """Never one in the workspace, where the last command could have left a fake."""
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which("bwrap", path=folder):
            steps = hops(Path(program))
            if not (workspace and any(s.is_relative_to(workspace) for s in steps)):
                return program
    return None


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


def appearances(path: Path, mounts: Sequence[Path]) -> list[Path]:
    """Where a path can be seen. In a venv it is under both lib and lib64."""
    real = Path(os.path.realpath(path))
    return [
        mount / real.relative_to(mount.resolve())
        for mount in mounts
        if os.path.exists(real) and real.is_relative_to(mount.resolve())
    ]


def folders_above(paths: Collection[Path], workspace: Path) -> set[Path]:
    """Those that lie between the workspace and any of the paths."""
    folders = {folder for path in paths for folder in path.parents}
    return {f for f in folders if workspace in f.parents and os.path.isdir(f)}


def outermost(paths: Collection[Path]) -> list[Path]:
    """Without those that are inside another."""
    given = set(paths)
    return sorted(path for path in given if given.isdisjoint(path.parents))
