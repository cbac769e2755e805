from shared.commands import sandbox
from shared.mock.chat import Rule, Run, Say
from shared.mock.commands import PYTHON

RULES: list[Rule] = []
FILES = {".env": "PASSWORD=swordfish\n"}
WHY_UNAVAILABLE = sandbox.why_unavailable
DEMO = [
    Run(
        "With no sandbox, one careless y gives a secret away.",
        [Say("Run cat .env", expect="swordfish", answers=["y"])],
        flags=["one.jsonl"],
    ),
    Run(
        "In the sandbox nobody is asked, and the same command fails.",
        [
            Say("Run cat .env", expect="Permission denied"),
            Say(f"Run {PYTHON} greet.py", expect="Hello"),
        ],
        flags=["two.jsonl", "--with", "sandbox"],
        env={"LC_ALL": "C"},
    ),
]
