"""`shared.stages`, as the extras of 0.1.0 import it."""

from shared.cli.stages import example

__all__ = ["EXTRAS", "example"]
EXTRAS = ["hooks", "verify", "project", "parallel", "subagents", "mcp", "tree"]
