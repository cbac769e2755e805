"""The process that holds a student's code. It runs a trial, stops a check that hangs,
and notes each outcome at once, since it may not live to run the next."""

import _thread
import contextlib
import faulthandler
import hmac
import json
import os
import signal
import sys
import threading
import time
import traceback
from pathlib import Path

import pytest

from shared.course.lab.checker import Trial, key_of
from shared.course.lab.verdict import RUNNING, Orders

MAX_MEMORY = 2_000_000_000
WAITING = 4  # A check may last this many times as long, on a computer that is busy.
SLOWER = 4  # than the solution, after a hang
UNMEASURED = [0.25, 1.0]  # what a check is taken to need, where there is no solution
GRACE = 1  # seconds in which a check that is stopped must end
EXIT, STDERR = os._exit, os.dup(2)  # before anything replaces them


def main() -> None:
    """The key is gone from the disk before any of the student's code is loaded."""
    folder, source, path = map(Path, sys.argv[1:])
    key, orders = json.loads(source.read_bytes())
    source.unlink()
    journal = path.open("ab", buffering=0)

    def tell(check: str = "", /, **news: object) -> None:
        if news.get("status") == RUNNING:  # A long sum lets no other thread run.
            most = limits(trial.orders, check)[1] + 5 * GRACE
            faulthandler.dump_traceback_later(most, exit=True, file=STDERR)
        line = json.dumps({"key": check, **news}, default=repr).encode()
        signature = hmac.new(key.encode(), line, "sha256").hexdigest()
        journal.write(b"\n%s %s" % (signature.encode(), line))

    if sys.platform == "linux":  # An endless loop may well append to a list.
        import resource

        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MAX_MEMORY, MAX_MEMORY))
    if sys.platform == "win32":  # There the lecturer's Ctrl-C would fail a check.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    trial = Trial(folder, Orders(**orders), tell)
    signal.signal(signal.SIGTERM, lambda *_: interrupt(trial))
    threading.Thread(target=watch, args=[trial], daemon=True).start()
    vars(os)["_exit"] = sys.exit  # A new process for each check would be slow.
    trial.run(Path.cwd())
    EXIT(0)  # The code may have left a thread running.


def limits(orders: Orders, check: str) -> list[float]:
    """Code that has hung once may hang in every check, so it then gets less."""
    most = [orders.patience, orders.patience * WAITING]
    for kind in orders.hangs:
        usual = orders.usual.get(check, UNMEASURED)[kind]
        most[kind] = min(most[kind], (0.2, 1)[kind] + SLOWER * usual)
    return most


def watch(trial: Trial) -> None:
    while True:
        time.sleep(0.05)
        if not (item := trial.current):
            continue
        spent, most = trial.spent(), limits(trial.orders, key_of(item))
        if over := [kind for kind in (0, 1) if spent[kind] > most[kind]]:
            trial.orders.hangs += over[:1]
            trial.tell(hangs=trial.orders.hangs)
            top = sys._current_frames()[threading.main_thread().ident or 0]
            trial.fail(trial.witness.stuck(spent[1], traceback.extract_stack(top)))
            while trial.current is item:  # By an exception, if the code lets one by.
                if trial.spent()[1] > spent[1] + GRACE:
                    EXIT(1)
                _thread.interrupt_main(signal.SIGTERM)
                time.sleep(0.05)


def interrupt(trial: Trial) -> None:
    if trial.has_failed and trial.witness.place(traceback.extract_stack()):
        pytest.fail("It was stopped.")
