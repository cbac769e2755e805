"""Windows has no process groups to kill. A job object does that work: it holds a child
and all that the child starts, and Windows ends them all if we die."""

import ctypes
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

assert sys.platform == "win32"

from ctypes.wintypes import HANDLE  # noqa: E402

SUSPENDED, ALL_ACCESS, KILL_ON_CLOSE = 0x4, 0x1F0FFF, 0x2000
ACCOUNTS, LIMITS = 1, 9  # two kinds of information about a job
kernel = ctypes.WinDLL("kernel32", use_last_error=True)
kernel.CreateJobObjectW.restype = kernel.OpenProcess.restype = HANDLE
jobs: dict[int, HANDLE] = {}  # by the id of the first process in each


def start(argv: Sequence[str], **more: Any) -> subprocess.Popen[bytes]:
    """It waits until it is in its job, or it could start a process outside it.

    It has a hidden console of its own, so Ctrl-C is ours to handle.
    """
    flags = SUSPENDED | subprocess.CREATE_NO_WINDOW
    child = subprocess.Popen(command_line(argv), creationflags=flags, **more)
    job = jobs[child.pid] = HANDLE(kernel.CreateJobObjectW(None, None))
    handle = HANDLE(kernel.OpenProcess(ALL_ACCESS, False, child.pid))
    # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which we set only LimitFlags
    limits = (ctypes.c_uint32 * (36 if sys.maxsize > 2**32 else 28))()
    limits[4] = KILL_ON_CLOSE
    try:
        check(
            kernel.SetInformationJobObject(job, LIMITS, limits, ctypes.sizeof(limits))
        )
        check(kernel.AssignProcessToJobObject(job, handle))
        check(ctypes.WinDLL("ntdll").NtResumeProcess(handle) == 0)
    except BaseException:
        child.kill()
        kill(child.pid)
        raise
    finally:
        kernel.CloseHandle(handle)
    return child


def kill(leader: int) -> None:
    """Then wait, since a folder cannot be removed while a process is still in it."""
    if (job := jobs.pop(leader, None)) is None:
        return
    kernel.TerminateJobObject(job, 1)
    # JOBOBJECT_BASIC_ACCOUNTING_INFORMATION, of which we read only ActiveProcesses
    counts, deadline = (ctypes.c_uint32 * 12)(), time.monotonic() + 3
    while time.monotonic() < deadline:
        size = ctypes.sizeof(counts)
        kernel.QueryInformationJobObject(job, ACCOUNTS, counts, size, None)
        if not counts[10]:
            break
        time.sleep(0.01)
    kernel.CloseHandle(job)


def command_line(argv: Sequence[str]) -> str:
    """A program splits its own command line, and Git Bash has rules of its own. By the
    usual ones it would lose backslashes, and so not run what was approved."""
    if Path(argv[0]).name != "bash.exe":
        return subprocess.list2cmdline(argv)
    words = [word.replace("\\", "\\\\").replace('"', '\\"') for word in argv[1:]]
    return " ".join(f'"{word}"' for word in [argv[0], *words])


def check(succeeded: int) -> None:
    if not succeeded:
        raise ctypes.WinError(ctypes.get_last_error())
