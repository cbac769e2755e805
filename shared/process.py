"""Running a child process so that it can neither hang us, flood us nor outlive us."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from shared.providers import KEY_VARIABLES

KEEP = 9_000  # bytes kept from each end of the output


@dataclass
class Finished:
    output: str
    status: int | None  # None: it ran out of time
    errors: str = ""  # its stderr, where that was kept apart


def find_shell() -> tuple[str, list[str]]:
    """The shell's name, and the words that go before a command."""
    if sys.platform == "win32":
        # The `bash` on PATH is often WSL's, which sees another file system.
        git = shutil.which("git")
        for folder in Path(git).parents[:3] if git else ():
            if (folder / "bin" / "bash.exe").exists():
                return "Git Bash", [str(folder / "bin" / "bash.exe"), "-c"]
        return "PowerShell", ["powershell", "-NoProfile", "-Command"]
    name = "bash" if shutil.which("bash") else "sh"
    return name, [name, "-c"]


def shell(command: str, cwd: Path, timeout: float, feed: bytes = b"") -> Finished:
    """Run a command that the user named in a flag, without the providers' keys."""
    env = {name: os.environ[name] for name in os.environ.keys() - KEY_VARIABLES}
    argv = [*find_shell()[1], command]
    if not feed:
        return run(argv, cwd, env, timeout)
    # A file, because a full pipe would block us if the command never read it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(feed)
        stdin.seek(0)
        return run(argv, cwd, env, timeout, stdin)


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: IO[bytes] | None = None,
) -> Finished:
    """However it ends, what it started ends with it.

    With `stdin`, its output is an answer to that, so stderr is kept apart.
    """
    child = subprocess.Popen(
        argv,
        cwd=cwd,
        env=env,
        bufsize=0,
        stdin=stdin or subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE if stdin else subprocess.STDOUT,
        start_new_session=True,
    )
    output, errors = Ends(), Ends()
    readers = [
        threading.Thread(target=ends.read, args=[pipe], daemon=True)
        for ends, pipe in [(output, child.stdout), (errors, child.stderr)]
        if pipe
    ]
    status = None
    try:
        for reader in readers:
            reader.start()
        with contextlib.suppress(subprocess.TimeoutExpired):
            status = child.wait(timeout)
    finally:
        end_tree(child)
    for reader in readers:
        reader.join(1)  # A daemon that left the group may still hold the pipe.
    output.wanted = errors.wanted = False
    return Finished(output.text(), status, errors.text())


def end_tree(child: subprocess.Popen[bytes]) -> None:
    """End a child that was started in a session of its own, and its descendants."""
    if sys.platform == "win32":
        argv = ["taskkill", "/F", "/T", "/PID", str(child.pid)]
        subprocess.run(argv, capture_output=True)
    else:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.wait()


@dataclass
class Ends:
    """The start and the end of a stream, in bounded memory."""

    head: bytes = b""
    tail: bytes = b""
    total: int = 0
    wanted: bool = True

    def read(self, pipe: IO[bytes]) -> None:
        with pipe:
            while self.wanted and (chunk := pipe.read(65_536)):
                room = KEEP - len(self.head)
                self.head += chunk[:room]
                self.tail = (self.tail + chunk[room:])[-KEEP:]
                self.total += len(chunk)

    def text(self) -> str:
        gap = self.total - len(self.head) - len(self.tail)
        note = f"\n[{gap:,} bytes left out. For them, send the output to a file.]\n"
        data = self.head + (note.encode() if gap else b"") + self.tail
        return data.decode(errors="replace")
