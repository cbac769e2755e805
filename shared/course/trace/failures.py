"""Whether a call failed. pi records that. Our sessions hold only the result's text,
in which we must tell the agent's own words from those of a file or a command."""

import re

from shared.course.trace.context import Entry

READERS = ("read_file", "list_dir")
REPEATED = re.compile(r"\n\[You have made this call before[^\n]*\]\Z")
ENDING = re.compile(r"\n\[(exit status -?\d+|killed after \d+ seconds)\]\Z")
# These two errors go on with what the command had printed.
STOPPED = ("error: timed out. Its output", "error: interrupted, outcome unknown.")
CUT = "\n[Cut here. For the rest, ask for less.]"


def has_failed(result: Entry, tool: str, arguments: str) -> bool:
    if result.is_error is not None:
        return result.is_error
    text = REPEATED.sub("", result.text)
    # Stage 5 always uses the lower case, and a learner may well use a capital.
    starts = ("error: ",) if result.by_stage_5 else ("error:", "Error:")
    if tool in READERS:  # An error is one line, with no line end.
        return text.startswith(starts) and "\n" not in text
    if tool == "bash" or arguments.startswith('{"command":'):
        return command_failed(text, starts)
    return text.startswith(starts)


def command_failed(text: str, starts: tuple[str, ...]) -> bool:
    """Stage 5 adds no status to a command that succeeds. But what a command prints
    nearly always has a line end last, and an error of the agent's has none."""
    if text.startswith(STOPPED):
        return True
    if ending := ENDING.search(text):
        return ending[1] != "exit status 0"
    return text.startswith(starts) and not text.endswith(("\n", CUT))
