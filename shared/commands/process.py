"""Running a child process so that it can neither hang us, flood us nor outlive us."""

import contextlib
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import IO, TYPE_CHECKING, Any

from shared.commands.masking import masked
from shared.errors import Cancelled
from shared.llm.providers import KEY_VARIABLES
from shared.text import as_displayed

if sys.platform == "win32":
    from shared.commands import windows
if TYPE_CHECKING:
    from shared.ui import UI

KEEP = 9_000  # bytes kept from each end of the output
TICK = 0.1  # seconds between looks at a running command
# `true` is an editor that changes nothing, and `cat` a pager that never waits.
UNATTENDED = {
    **dict.fromkeys(["EDITOR", "VISUAL", "GIT_EDITOR", "GIT_SEQUENCE_EDITOR"], "true"),
    **dict.fromkeys(["PAGER", "GIT_PAGER", "MANPAGER"], "cat"),
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ASKPASS": "",
    "GCM_INTERACTIVE": "never",
    "SSH_ASKPASS_REQUIRE": "never",
    "PIP_NO_INPUT": "1",
    "NO_COLOR": "1",
    "TERM": "dumb",
    "PYTHONUNBUFFERED": "1",  # or a script that is stopped has printed nothing
}
if sys.platform == "win32":  # or Python writes to a pipe in the system's old code page
    UNATTENDED["PYTHONIOENCODING"] = "utf-8"
POWERSHELL = r"System32\WindowsPowerShell\v1.0\powershell.exe"
# PowerShell would use a code page too, and UTF-16 for `>`.
WRITE_UTF_8 = (
    "$PSDefaultParameterValues['Out-File:Encoding'] = 'utf8'; try { $OutputEncoding = "
    "[Console]::OutputEncoding = [Text.UTF8Encoding]::new() } catch {};"
)
FORCE_COLOUR = {"FORCE_COLOR", "CLICOLOR_FORCE", "PY_COLORS", "PYTHON_COLORS"}


@dataclass
class Finished:
    output: str
    status: int | None  # None: it ran out of time
    errors: str = ""  # its stderr, where that was kept apart


def find_shell() -> tuple[str, list[str]]:
    """The shell's name, and the words that go before a command."""
    if sys.platform == "win32":
        # The `bash` on PATH is often WSL's, which sees another file system.
        git = find_program("git")
        for folder in git.parents[:3] if git else ():
            if (folder / "bin" / "bash.exe").exists():
                return "Git Bash", [str(folder / "bin" / "bash.exe"), "-c"]
        program = Path(os.getenv("SYSTEMROOT", r"C:\Windows"), POWERSHELL)
        flags = ["-NoProfile", "-NonInteractive", "-Command", WRITE_UTF_8]
        return "PowerShell", [str(program), *flags]
    name = "bash" if shutil.which("bash") else "sh"
    return name, [name, "-c"]


def find_program(name: str) -> Path | None:
    """On PATH. Windows itself would look in the current folder first, and that may be
    one that you have just cloned."""
    endings = [".exe", ".cmd"] if sys.platform == "win32" else [""]
    for folder in filter(os.path.isabs, os.get_exec_path()):
        for path in (Path(folder, name + ending) for ending in endings):
            if os.path.isfile(path) and os.access(path, os.X_OK):
                return path
    return None


def why_no_shell() -> str:
    """Empty if commands can be run here."""
    name, argv = find_shell()
    try:
        finished = run([*argv, "echo ready"], Path.cwd(), os.environ, 20)
    except OSError:
        return f"{name} cannot be started."
    works = finished.status == 0 and "ready" in finished.output
    return "" if works else f"{name} starts, but cannot run `echo`."


def unattended() -> dict[str, str]:
    """Our environment, for a command that has no person to wait for or to colour for.

    The providers' keys are still in it.
    """
    kept = {name: os.environ[name] for name in os.environ if name not in FORCE_COLOUR}
    return kept | UNATTENDED


def shell(
    command: str, cwd: Path, timeout: float, feed: bytes = b"", ui: "UI | None" = None
) -> Finished:
    """Run a command that the user named in a flag, without the providers' keys."""
    env = {k: v for k, v in unattended().items() if k not in KEY_VARIABLES}
    argv = [*find_shell()[1], command]
    if not feed:
        return run(argv, cwd, env, timeout, ui=ui)
    # A file, because a full pipe would block us if the command never read it.
    with tempfile.TemporaryFile() as stdin:
        stdin.write(feed)
        stdin.seek(0)
        return run(argv, cwd, env, timeout, stdin, ui)


def run(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    stdin: IO[bytes] | None = None,
    ui: "UI | None" = None,
) -> Finished:
    """However it ends, what it started ends with it.

    With `stdin`, its output is an answer to that, so stderr is kept apart.
    With `ui`, the turn can be cancelled, and output that is no answer is shown.
    """
    if sys.platform == "emscripten":
        raise OSError("There is no shell in a browser, so the command was not run.")
    job, shown = Job(), ui is not None and stdin is None
    try:
        try:
            job.begin(argv, cwd, env, stdin)
            status = job.wait(timeout, ui, shown)
        finally:
            job.stop()
    except KeyboardInterrupt:
        cancelled = Cancelled()
        if shown:  # Otherwise this is a hook or a check, and not the call's command.
            cancelled.output = job.output.text(unfinished=True)
        raise cancelled from None
    timed_out = status is None
    return Finished(job.output.text(timed_out), status, job.errors.text(timed_out))


class Job:
    """A child, tended by a thread of its own.

    A signal raises its exception in the main thread, between any two steps. There it
    could lose a child that had just been started, or leave Popen's lock held for good.
    """

    def __init__(self) -> None:
        self.output, self.errors = Ends(), Ends()
        self.child: subprocess.Popen[bytes] | None = None
        self.exit: SimpleQueue[int | BaseException] = SimpleQueue()
        self.cleared: SimpleQueue[None] = SimpleQueue()
        self.stopped = False

    def begin(self, *arguments: Any) -> None:
        threading.Thread(target=self.run, args=arguments, daemon=True).start()

    def run(
        self,
        argv: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        stdin: IO[bytes] | None,
    ) -> None:
        try:
            self.child = start(
                argv,
                cwd=cwd,
                env=env,
                bufsize=0,
                stdin=stdin or subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if stdin else subprocess.STDOUT,
            )
            self.tend(self.child)
        except BaseException as error:
            self.exit.put(error)
        finally:
            self.cleared.put(None)

    def tend(self, child: subprocess.Popen[bytes]) -> None:
        readers = [
            threading.Thread(target=ends.read, args=[pipe], daemon=True)
            for ends, pipe in [(self.output, child.stdout), (self.errors, child.stderr)]
            if pipe
        ]
        for reader in readers:
            reader.start()
        if self.stopped:  # before there was a child to stop
            kill(child.pid)
        self.exit.put(child.wait())
        kill(child.pid)
        for reader in readers:
            reader.join(1)  # A daemon that left the session may still hold the pipe.

    def wait(self, timeout: float, ui: "UI | None", show: bool) -> int | None:
        began, shown, due = time.monotonic(), None, TICK / 2
        while (spent := time.monotonic() - began) < timeout:
            if ui:
                ui.check()
                if show and spent >= due and (text := self.output.latest()) != shown:
                    ui.emit("output", text=text)
                    shown, due = text, spent + min(spent / 20, 1)  # ever less often
            with contextlib.suppress(Empty):
                ending = self.exit.get(timeout=min(TICK, timeout - spent))
                if isinstance(ending, BaseException):
                    raise ending
                return ending
        return None

    def stop(self) -> None:
        self.stopped = True
        if self.child and self.child.returncode is None:
            kill(self.child.pid)
        with contextlib.suppress(Empty):  # It may be another user's, or stuck on I/O.
            self.cleared.get(timeout=3)
        self.output.wanted = self.errors.wanted = False


def start(argv: Sequence[str], **more: Any) -> subprocess.Popen[bytes]:
    """A child in a session of its own, where Ctrl-C does not reach it."""
    if sys.platform == "win32":
        return windows.start(argv, **more)
    return subprocess.Popen(argv, start_new_session=True, **more)


def end_tree(child: subprocess.Popen[bytes]) -> None:
    """End a child that `start` gave us, and all that it started."""
    kill(child.pid)
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(3)


def kill(leader: int) -> None:
    """Kill a process that was started in a session of its own, and that session."""
    if sys.platform == "win32":
        return windows.kill(leader)
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
    # `timeout` and `set -m` make process groups of their own, and no call kills a
    # whole session. One of its members may fork while we look, so we look again.
    killed: set[int] = set()
    for _ in range(20):
        before = len(killed)
        for pid in all_pids() - killed:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                if os.getsid(pid) == leader:
                    os.killpg(os.getpgid(pid), signal.SIGKILL)
                    killed.add(pid)
        if len(killed) == before:
            return


def all_pids() -> set[int]:
    names = []
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        if sys.platform == "linux":
            names = os.listdir("/proc")
        else:
            argv = ["/bin/ps", "-A", "-o", "pid="]
            names = subprocess.check_output(argv, text=True, timeout=2).split()
    return {int(name) for name in names if name.isdigit()}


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
                self.add(chunk)

    def add(self, chunk: bytes) -> None:
        room = KEEP - len(self.head)
        self.head += chunk[:room]
        self.tail = (self.tail + chunk[room:])[-KEEP:]
        self.total += len(chunk)

    def text(self, unfinished: bool = False) -> str:
        """Every reader comes through here, so none of them gets a secret's value."""
        gap = self.total - len(self.head) - len(self.tail)
        if gap <= 0:
            return masked(as_displayed(self.head + self.tail), cut_after=unfinished)
        head, tail = (as_displayed(b).strip("\ufffd") for b in (self.head, self.tail))
        note = f"\n[{gap:,} bytes left out. For them, send the output to a file.]\n"
        return masked(head, cut_after=True) + note + masked(tail, True, unfinished)

    def latest(self) -> str:
        lines = self.text(unfinished=True).rstrip().split("\n")
        return "\n".join(lines[-10:])[-2_000:]
