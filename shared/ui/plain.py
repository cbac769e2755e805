"""The two interfaces for programs: `-p` and `--json`."""

import json
import sys

from shared.options import Options
from shared.text import visible
from shared.ui.base import UI, Event
from shared.ui.drawing import ANSWERS, plain, rows_for
from shared.ui.tool_calls import Calls


class JsonUI(UI):
    def show(self, event: Event) -> None:
        print(json.dumps(event), flush=True)


class PrintUI(UI):
    """The final answer goes to stdout, and all else to stderr."""

    def __init__(self, options: Options) -> None:
        super().__init__(options)
        self.calls = Calls()

    def show(self, event: Event) -> None:
        if event["type"] == "done":
            if event["answer"]:
                print(visible(event["answer"]), flush=True)
        elif event["type"] != "start":
            stream = sys.stdout if event["type"] in ANSWERS else sys.stderr
            for row in rows_for(self.calls.explained(event), 80):
                print(plain(row), file=stream)
