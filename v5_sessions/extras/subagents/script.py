from shared.mock.actions import use
from shared.mock.chat import Answer, Chat, Rule, Run, Say


def delegate(chat: Chat, prompt: str) -> Answer:
    return use(chat, "task", prompt=prompt)


RULES = [Rule(r"ask a (?:helper|subagent) to (.+)", delegate)]
DEMO = [
    Run(
        "The child reads the file, and the parent never does.",
        [
            Say("Ask a helper to read notes.txt.", expect="26 lines"),
            Say("/messages", shows="messages"),
        ],
        flags=["chat.jsonl", "--with", "subagents"],
    )
]
