import re

from shared.mock.chat import Answer, Chat, Rule, Run, Say

READS = r"(ls|cat|head|tail|wc|grep|pwd|git (status|log|diff))( [\w ./-]*)?"


def verdict(chat: Chat, command: str) -> Answer:
    """A script cannot judge. It knows a few programs."""
    return "READ" if re.fullmatch(READS, command) else "WRITE"


RULES = [Rule(r"Command: (.+)", verdict)]
FILES = {".env": "PASSWORD=swordfish\n"}
DEMO = [
    Run(
        "The judge passes one command and not another. The third never reaches it.",
        [
            Say("Run head -1 README.md", expect="Greeter"),
            Say("Run rm notes.txt", answers=["n"], file_has=("notes.txt", "Notes")),
            Say("Run cat .env", answers=["n"], expect="did not approve"),
        ],
        flags=["chat.jsonl", "--with", "judge"],
    )
]
