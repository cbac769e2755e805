"""A conversation with a stage, or with a learner's agent.

Python in a browser cannot stop to wait for a person. But the mock always gives the same
answer to the same request. So for each line, we run the agent again from its start on
all the lines so far, and give the page only the events that it has not seen.
"""

import os
from pathlib import Path
from typing import Any

from shared.cli import stages
from shared.course.book.live.guest.conversation import Conversation
from shared.course.book.live.guest.folders import Texts, fill, texts_in
from shared.course.book.live.guest.frames import Frame
from shared.course.book.live.guest.page_ui import Tape
from shared.text import visible


def run(command: str, files: Texts, tape: Any, code: Texts | None) -> Frame:
    """`command` is as in a terminal. `code` is a lab's, or the reader's agent."""
    given = texts_in(stages.SAMPLE) if tape["fresh"] else {}
    try:
        fill(Path.home() / "sample", given | files, enter=True)
    except OSError as error:
        why = f"No file can be made at {os.path.relpath(error.filename, 'sample')}."
        return {"frames": [], "ending": f"{why} Delete it, under Files and session."}
    kind = Conversation
    if code and "mine.py" in code:  # Importing this would slow the start of every page.
        from shared.course.book.live.guest.serve import Served

        kind = Served
    talk = kind(Tape(**tape))
    ending, ui = talk.play(command, code), talk.ui
    found = {"frames": ui.frames, "waits": ui.waits_for, "ending": visible(ending)}
    return found | talk.record() | talk.surroundings()
