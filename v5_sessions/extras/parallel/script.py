from shared.mock.chat import Answer, Call, Chat, Rule, Run, Say
from shared.mock.reports import report


def read_several(chat: Chat, names: str) -> Answer:
    paths = names.replace(",", " ").replace(" and ", " ").split()
    if chat.last:
        return "\n".join(report(step) for step in chat.steps[-len(paths) :])
    return [Call("read_file", {"path": path}) for path in paths]


RULES = [Rule(r"read ((?:[^\s,]+, )*[^\s,]+ and \S+?)\.?", read_several)]
DEMO = [
    Run(
        "One reply asks for three files.",
        [Say("Read greet.py, notes.txt and README.md.", "Greeter", shows="notice")],
        flags=["chat.jsonl", "--with", "parallel"],
    )
]
