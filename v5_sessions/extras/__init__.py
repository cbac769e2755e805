"""Optional chapters. Each has an `install(agent, options)` that wraps or adds one
thing, and may return a function that cleans up after it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from shared.options import Options
from shared.stages import EXTRAS

from ..agent import Agent


@contextmanager
def installed(agent: Agent, options: Options) -> Iterator[None]:
    with ExitStack() as cleanup:
        for name in sorted(set(options.extras), key=EXTRAS.index):
            if close := import_module(f".{name}", __name__).install(agent, options):
                cleanup.callback(close)
        yield
