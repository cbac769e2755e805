"""Optional chapters. Each has an `install(agent, options)` that wraps or adds one
thing, and may return a function that cleans up after it."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from importlib import import_module

from shared.options import Options

from ..agent import Agent

ORDER = ["hooks", "verify", "project", "parallel", "subagents", "mcp", "tree"]


@contextmanager
def installed(agent: Agent, options: Options) -> Iterator[None]:
    with ExitStack() as cleanup:
        for name in sorted(options.extras, key=ORDER.index):
            extra = import_module(f".{name}.{name}", __name__)
            if close := extra.install(agent, options):
                cleanup.callback(close)
        yield
