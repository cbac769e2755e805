"""Ends all that a command leaves running, whatever its session or its environment.

Linux can hand us each process whose parent has died, so none gets away. Other systems
have no such thing, and there this does nothing.
"""

import ctypes
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from shared.commands.process import all_pids

SET_CHILD_SUBREAPER = 36  # from linux/prctl.h


@contextmanager
def none_left() -> Iterator[None]:
    """Afterwards, no process that was started in this block is alive."""
    if sys.platform != "linux":
        yield
        return
    prctl, spared = ctypes.CDLL(None).prctl, children()
    prctl(SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        yield
    finally:
        while found := children() - spared:  # Each death hands us the next generation.
            for pid in found:
                try:
                    os.kill(pid, signal.SIGKILL)
                    os.waitpid(pid, 0)
                except OSError:  # It has become another user's, through sudo.
                    spared.add(pid)
        prctl(SET_CHILD_SUBREAPER, 0, 0, 0, 0)


def children() -> set[int]:
    found = set()
    for pid in all_pids():
        with suppress(OSError):
            after_name = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2]
            if int(after_name.split()[1]) == os.getpid():
                found.add(pid)
    return found
