from shared.mock.actions import replace
from shared.mock.chat import Answer, Chat, Rule, Run, Say
from shared.mock.commands import DEMO_PYTHON


def fix(chat: Chat) -> Answer:
    """It can act on one kind of complaint."""
    for line in chat.said[-1].splitlines():
        match line.split():
            case [path, "says", old, "but", "should", "say", new]:
                return replace(chat, old, new, path)
    return "The check failed, and I am a script that cannot see why."


RULES = [Rule(r"fix the cause, .*", fix)]
FILES = {
    "check.py": (
        "import sys\nfrom greet import greet\n\n"
        "word = greet('').split()[-1].rstrip('!')\n"
        "if word != 'stranger':\n"
        "    sys.exit(f'greet.py says {word} but should say stranger')\n"
    )
}
DEMO = [
    Run(
        "The model says that it is done. The check disagrees.",
        [
            Say(
                "Replace world with strangr in greet.py.",
                file_has=("greet.py", "stranger"),
            )
        ],
        flags=["chat.jsonl", "--yes", "--verify", f"{DEMO_PYTHON} -B check.py"],
    )
]
