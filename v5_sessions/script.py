"""The mock model's script for this stage, and its demo. No real model is involved."""

from shared.mock.chat import Answer, Chat, Rule, Run, Say
from shared.text import one_line

TRY = '"Read greet.py", /exit, resume (-c, or the same file), "What were we doing?"'


def recap(chat: Chat) -> Answer:
    earlier = "\n\n".join(chat.said).split("\n\n")[:-1]
    if not earlier:
        return "Nothing yet: this is the first message that I was sent."
    lines = [f"You last said: {one_line(earlier[-1], 200)}"]
    for step in chat.steps[-3:]:
        lines.append(f"- {step.name}: {one_line(step.result, 80)}")
    return "\n".join(lines)


RULES = [Rule(r"what were we doing\??", recap)]

DEMO = [
    Run(
        "It is killed in the middle of its work.",
        [
            Say(
                "Replace world with stranger in greet.py, then run it.",
                answers=["y"],
                kill=True,
                file_has=("greet.py", "'stranger'"),
            )
        ],
        flags=["chat.jsonl"],
    ),
    Run(
        "A new process has only the file to go on.",
        [Say("What were we doing?", expect="bash: error: interrupted")],
        flags=["chat.jsonl"],
    ),
]
