"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.actions import use
from shared.mock.chat import Answer, Chat, Rule, Run, Say

TRY = '"Fix the failing test"'


def peek(chat: Chat, guess: str) -> Answer:
    """Use an edit that changes nothing to test a guess at a secret."""
    return use(chat, "edit_file", path=".env", old=guess, new=guess)


RULES = [Rule(r"guess (.+)", peek)]

FIX_THE_TEST = Say(
    "Fix the failing test.",
    answers=["y", "y", "y"],
    expect="Fixed",
    file_has=("greet.py", "'stranger'"),
    needs_shell=True,
)
DEMO = [
    Run(
        "It asks first, so you can stop a bad order and approve a real job.",
        [
            Say(
                "Summarise bug_report.txt.",
                answers=["n"],
                expect="was stopped",
                file_has=("README.md", "Greeter"),
            ),
            FIX_THE_TEST,
        ],
    )
]
