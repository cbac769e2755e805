"""The learner's program, as a process that we type to and can always end."""

import contextlib
import os
import re
import shutil
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from queue import SimpleQueue

from shared.commands import process
from shared.commands.masking import ABOUT_A_SECRET, SECRET_NAME
from shared.course.capstone.expecting import NotStarted

# Keys, and whatever could send a request anywhere but to our server.
WITHHELD = re.compile(
    r"^(PINOCCHIO|OPENAI)_|_(KEY|TOKEN|PROXY)$|API_?KEY|SECRET|^PYTHONUNBUFFERED$",
    re.IGNORECASE,
)
VARIABLES = ("BASE_URL", "API_KEY", "MODEL", "WORKSPACE", "BUDGET", "SESSION")


def settings(*values: object) -> dict[str, str]:
    """The contract's variables, given their values in that order."""
    pairs = zip(VARIABLES, values, strict=True)
    return {f"PINOCCHIO_{name}": str(value) for name, value in pairs}


def is_withheld(name: str) -> bool:
    is_secret = SECRET_NAME.search(name) and not ABOUT_A_SECRET.search(name)
    return bool(is_secret or WITHHELD.search(name))


def environment() -> dict[str, str]:
    kept = {k: v for k, v in os.environ.items() if not is_withheld(k)}
    if sys.platform == "win32":  # for the commands that we ask it to run
        kept["PATH"] = f"{os.path.dirname(sys.executable)};{kept.get('PATH', '')}"
    # NO_PROXY also turns off a proxy that comes from the system's own settings.
    return {**kept, "NO_PROXY": "*", "PYTHONIOENCODING": "utf-8"}


def locate(name: str, folder: Path = Path()) -> str:
    """On Windows this also finds `npm.cmd` for `npm`, which Popen would not."""
    if found := shutil.which(
        folder.absolute() / name if os.path.dirname(name) else name
    ):
        return os.path.abspath(found)
    if (folder / name).is_file():
        raise NotStarted(
            f"'{name}' is a file, but not a command. Put its interpreter first, as "
            "in `python agent.py`, or make it executable and begin its name with ./"
        )
    advice = " Write the command without quotes around it." if " " in name else ""
    raise NotStarted(f"There is no program called '{name}'.{advice}")


class Program:
    """What a trial sees of a program. The book has a kind that is no process."""

    def __init__(self) -> None:
        self.lines: SimpleQueue[str | None] = SimpleQueue()  # None ends its input.
        self.output, self.errors = process.Ends(), process.Ends()
        self.status: int | None = None

    def start(self, settings: Mapping[str, str]) -> None:
        self.settings = settings

    def has_exited(self) -> bool:
        """Once this is true, all of its output has been read."""
        return self.status is not None

    def stop(self) -> None:
        """Kill it with no warning, and with it what it has started."""


class Process(Program):
    def __init__(self, argv: Sequence[str], folder: Path, env: dict[str, str]) -> None:
        super().__init__()
        self.argv, self.folder, self.env = argv, folder, env
        self.job, self.running = process.Job(), False
        self.output, self.errors = self.job.output, self.job.errors

    def start(self, settings: Mapping[str, str]) -> None:
        reading, writing = os.pipe()
        self.stdin, self.running = os.fdopen(reading, "rb"), True
        threading.Thread(target=self.feed, args=[writing], daemon=True).start()
        self.job.begin(self.argv, self.folder, {**self.env, **settings}, self.stdin)

    def feed(self, descriptor: int) -> None:
        """In a thread, since a program that reads nothing would block the writer."""
        with contextlib.suppress(OSError), open(descriptor, "wb") as pipe:
            while (line := self.lines.get()) is not None:
                pipe.write(f"{line}\n".encode())
                pipe.flush()

    def has_exited(self) -> bool:
        if self.running and not self.job.exit.empty():
            ending = self.job.exit.get()
            self.stop()
            if isinstance(ending, BaseException):
                raise NotStarted(f"The command could not be started: {ending}")
            self.status = ending
        return self.status is not None

    def stop(self) -> None:
        if not self.running:
            return
        child = self.job.child
        below = descendants(child.pid) if child and child.returncode is None else []
        self.job.stop()
        for pid in below:  # An agent may give each command a session of its own.
            process.kill(pid)
        self.running = False
        self.lines.put(None)
        self.stdin.close()


def descendants(pid: int) -> list[int]:
    """Only Linux lists them. Windows needs no list: its job holds them all."""
    found = []
    with contextlib.suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in map(int, listing.read_bytes().split()):
                found += [child, *descendants(child)]
    return found
