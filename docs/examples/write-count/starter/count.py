"""A tool that counts a file's lines, so that the model need not read them."""

from pathlib import Path

from .tools import Action, Tool


def count_lines(path: Path) -> Action:
    raise NotImplementedError("count_lines")


PATH = {"path": {"type": "string"}}
SCHEMA = {"type": "object", "properties": PATH, "required": ["path"]}
COUNT = Tool("count_lines", "Count the lines of a text file.", SCHEMA, count_lines)
