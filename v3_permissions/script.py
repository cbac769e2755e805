"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.chat import Answer, Chat, Rule, Run, Say
from shared.mock.rules import use

TRY = '"Replace world with stranger in greet.py"'


def peek(chat: Chat, guess: str) -> Answer:
    """Use an edit that changes nothing to test a guess at a secret."""
    return use(chat, "edit_file", path=".env", old=guess, new=guess)


RULES = [Rule(r"guess (.+)", peek)]

DEMO = [
    Run(
        "It shows the change and asks first.",
        [
            Say(
                "Replace world with stranger in greet.py.",
                answers=["n"],
                expect="not done",
                file_has=("greet.py", "'world'"),
            ),
            Say(
                "Replace world with stranger in greet.py, then run it.",
                answers=["y", "y"],
                expect="Hello, stranger!",
                file_has=("greet.py", "'stranger'"),
            ),
        ],
    )
]
