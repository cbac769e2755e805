"""Interrupts code that does not return. A browser's Python has no thread to do it."""

import importlib
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from traceback import StackSummary

from shared.course.lab.verdict import PATIENCE


def wind(seconds: float = PATIENCE) -> None:
    """The worker sends SIGINT that long from now. With 0, it sends none."""
    importlib.import_module("worker").alarm(seconds)


@contextmanager
def if_stuck(stop: Callable[[StackSummary], object]) -> Iterator[None]:
    """`stop` is told where the code has got to, and should raise."""
    before = signal.signal(
        signal.SIGINT, lambda _, frame: stop(traceback.extract_stack(frame))
    )
    try:
        yield
    finally:
        wind(0)
        signal.signal(signal.SIGINT, before)
