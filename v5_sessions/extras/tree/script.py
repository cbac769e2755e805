from shared.mock.chat import Rule, Run, Say

RULES: list[Rule] = []
DEMO = [
    Run(
        "Turn 2 was a mistake, so we go back to turn 1.",
        [
            Say("My name is Ada.", expect="Ada"),
            Say("My name is Bob.", expect="Bob"),
            Say("/branch 1"),
            Say("What is my name?", expect="Ada"),
            Say("/tree", shows="tree"),
        ],
        flags=["chat.jsonl", "--with", "tree"],
    )
]
