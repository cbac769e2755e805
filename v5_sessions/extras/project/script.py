import re

from shared.mock.actions import use
from shared.mock.chat import Answer, Chat, Rule, Run, Say
from shared.mock.reports import describe
from shared.text import one_line


def attached(chat: Chat, path: str) -> Answer:
    pattern = rf'(?s)<file path="{re.escape(path)}">\n(.*?)\n</file>'
    found = re.search(pattern, chat.said[-1])
    return describe(path, found[1]) if found else f"{path} did not come with that."


def house_rules(chat: Chat) -> Answer:
    pattern = r'(?is)<file path="AGENTS.md">\n(.*?)\n</file>'
    found = re.search(pattern, chat.messages[0]["content"])
    return f"My orders say: {one_line(found[1], 200)}" if found else "I was sent none."


def skill(chat: Chat, name: str) -> Answer:
    if chat.last and not chat.last.failed:
        return f"Its last line is: {chat.last.result.splitlines()[:-1][-2].strip()}"
    return use(chat, "skill", name=name)


RULES = [
    Rule(r"explain @(\S+?)\.?", attached),
    Rule(r"what are the house rules\??", house_rules),
    Rule(r"use the (\S+) skill\.?", skill),
]
FILES = {
    "AGENTS.md": "Never greet anyone twice.\n",
    "skills/release/SKILL.md": (
        "---\nname: release\ndescription: How to publish a new version.\n---\n"
        "Sand it, varnish it, and tag it.\n"
    ),
}
DEMO = [
    Run(
        "Three ways for a file to reach the model.",
        [
            Say("What are the house rules?", expect="Never greet"),
            Say("Explain @greet.py.", expect="It defines greet"),
            Say("Use the release skill.", expect="varnish"),
            Say("/context", shows="context"),
        ],
        flags=["chat.jsonl", "--with", "project"],
    )
]
