import json

from shared.cli.stages import example
from shared.mock.chat import Answer, Chat, Rule, Run, Say, call
from shared.mock.commands import PYTHON
from shared.mock.reports import report


def count_letter(chat: Chat, letter: str, word: str) -> Answer:
    """Find a tool that counts, read its schema, and call it."""
    step = chat.last
    if step is None:
        return call("mcp", action="list")
    if step.failed or step.arguments["action"] == "call":
        return report(step)
    if step.arguments["action"] == "describe":
        arguments = {"word": word, "letter": letter}
        return call(
            "mcp", action="call", tool=step.arguments["tool"], arguments=arguments
        )
    for line in step.result.splitlines():
        if "/count_letter:" in line:
            return call("mcp", action="describe", tool=line.partition(":")[0])
    return "No server has a tool that counts letters."


RULES = [Rule(r"how many (\w)'?s are in (\w+)\??", count_letter)]
SERVERS = {"words": {"command": PYTHON, "args": ["word_server.py"]}}
FILES = {
    "word_server.py": example("word_server.py"),
    "servers.json": json.dumps({"mcpServers": SERVERS}),
}
DEMO = [
    Run(
        "It lists, looks up a schema, and asks before it calls.",
        [Say("How many r's are in strawberry?", expect="3", answers=["y"])],
        flags=["chat.jsonl", "--mcp", "servers.json"],
    )
]
