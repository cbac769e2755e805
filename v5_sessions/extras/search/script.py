from shared.mock.chat import Rule, Run, Say

RULES: list[Rule] = []  # The mock already uses a tool named search, if it is offered.
FILES = {"server.key": "world-class-password\n", "private/plan.txt": "Rule the world\n"}
DEMO = [
    Run(
        "The word is also in server.key and private/plan.txt, which are not opened.",
        [Say("Search for world", expect="greet.py:")],
        flags=["chat.jsonl", "--with", "search", "--deny", "read_file:private"],
    )
]
