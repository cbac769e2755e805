"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.chat import Answer, Chat, Rule, Run, Say, call
from shared.mock.rules import report, use

TRY = '"What does this project do?"'


def explore(chat: Chat) -> Answer:
    """List the folder, read the first Python file in the listing, and explain it."""
    step = chat.last
    if step and step.name == "list_dir" and not step.failed:
        for name in step.result.splitlines():
            if name.endswith(".py"):
                return call("read_file", path=name)
        return report(step)
    return use(chat, "list_dir")


RULES = [Rule(r"what does (?:this|the) project do\??", explore)]

DEMO = [
    Run(
        "It reads and changes files, and asks nobody.",
        [
            Say("What does this project do?", expect='greeted as "world"'),
            Say(
                "Replace world with stranger in greet.py.",
                expect="Edited greet.py",
                file_has=("greet.py", "'stranger'"),
            ),
        ],
    )
]
