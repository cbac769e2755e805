import re

from shared.mock.actions import use
from shared.mock.chat import Answer, Chat, Rule, Run, Say

REPLACE = r"replace (\S+) with (\S+) in (\S+?)\.?"


def change(chat: Chat, old: str, new: str, path: str) -> Answer:
    return use(chat, "change_file", path=path, instruction=f"Put {new} for {old}.")


def rewrite(chat: Chat, path: str) -> Answer:
    """As the editor, it can follow one kind of request."""
    shown = rf"^{re.escape(path)}:\n(```+)\n(.*?)\n\1$.*^The request: {REPLACE}$"
    found = re.search(shown, chat.said[-1], re.IGNORECASE | re.DOTALL | re.MULTILINE)
    if not found:
        return "I am a script, and can only replace one word with another."
    fence, text, old, new, _ = found.groups()
    return f"{fence}\n{text.replace(old, new)}\n{fence}"


RULES = [Rule(REPLACE, change), Rule(r"give the whole new text of (\S+) .*", rewrite)]
DEMO = [
    Run(
        "The call names the file. A second request gets its new text.",
        [
            Say(
                "Replace world with stranger in greet.py.",
                answers=["y"],
                file_has=("greet.py", "stranger"),
            )
        ],
        flags=["chat.jsonl", "--with", "small"],
    )
]
