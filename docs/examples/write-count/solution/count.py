"""A tool that counts a file's lines, so that the model need not read them."""

from pathlib import Path

from shared.files.disk import read_lines

from .tools import Action, Tool


def count_lines(path: Path) -> Action:
    return Action(lambda: str(len(read_lines(path)[0])))


PATH = {"path": {"type": "string"}}
SCHEMA = {"type": "object", "properties": PATH, "required": ["path"]}
COUNT = Tool("count_lines", "Count the lines of a text file.", SCHEMA, count_lines)
