"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.chat import Rule, Run, Say

TRY = '"What does this project do?"'

RULES: list[Rule] = []  # Add your own here. They come before those in shared/mock.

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
