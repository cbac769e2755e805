"""The mock model's script for this stage, and its demo. No real model is involved."""

import re

from shared.mock.actions import use
from shared.mock.chat import Answer, Chat, Rule, Run, Say

TRY = '"Read notes.txt" a few times, then /context and /compact'


def quote(chat: Chat, word: str) -> Answer:
    """Find a line in what was read. A summary keeps no lines, so this can be lost."""
    for step in chat.steps:
        for line in step.result.splitlines():
            if re.search(re.escape(word), line, re.IGNORECASE):
                return f"The line is: {line.strip()}"
    return f"No line in front of me mentions {word}. I would have to read it again."


def draft(chat: Chat, path: str) -> Answer:
    """A short request that makes a long call."""
    lines = [f"Line {number} of a draft that says little.\n" for number in range(80)]
    return use(chat, "write_file", path=path, content="".join(lines))


RULES = [
    Rule(r"which line mentions (.+?)\??", quote),
    Rule(r"draft (\S+?)\.?", draft),
]

DEMO = [
    Run(
        "Past its budget, it swaps old messages for a summary.",
        [
            Say("My name is Ada.", expect="Ada"),
            Say("Read notes.txt.", expect="Notes on greetings"),
            Say("Read greet.py.", expect="world"),
            Say("Read README.md.", expect="Greeter", shows="compaction"),
            Say("What is my name?", expect="Ada, says the summary"),
            Say("/context", shows="context"),
        ],
        flags=["--budget", "1250"],
    )
]
