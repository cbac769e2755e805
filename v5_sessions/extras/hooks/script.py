from shared.cli.stages import example
from shared.mock.chat import Rule, Run, Say
from shared.mock.commands import DEMO_PYTHON

RULES: list[Rule] = []
FILES = {"guard.py": example("guard.py")}
DEMO = [
    Run(
        "The hook lets one write pass, and vetoes another, even under --yes.",
        [
            Say("Write todo.txt with rest", expect="Wrote todo.txt"),
            Say(
                "Replace world with stranger in greet.py.",
                expect="Python files are frozen",
                file_has=("greet.py", "'world'"),
            ),
        ],
        flags=["chat.jsonl", "--yes", "--hook", f"{DEMO_PYTHON} guard.py"],
    )
]
