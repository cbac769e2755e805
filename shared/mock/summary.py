"""The mock's summaries. It picks facts out of the transcript, and drops the rest."""

import re

from shared.mock.talk import name_in
from shared.text import one_line

MAX_FACTS = 8
# Each pattern finds one kind of fact. The last finds those of an earlier summary.
FACTS = [
    (r"tool: ((?:Edited|Wrote) .+)", "{}"),
    (r'assistant called read_file .*"path": "([^"]+)"', "Asked to read {}."),
    (r'assistant called bash .*"command": "([^"]+)"', "Asked to run {}."),
    (r"- ((?:Edited|Wrote|Asked to) .+)", "{}"),
]


def summary_of(request: str) -> str | None:
    """None unless the request holds a delimited transcript."""
    _, opened, rest = request.partition("<transcript>")
    record, closed, _ = rest.rpartition("</transcript>")
    if not (opened and closed):
        return None
    name, facts = "", []
    for line in record.split("\n"):
        if line.startswith(("user: ", "- The user's name")):
            name = name_in(line) or name
        for pattern, fact in FACTS:
            if found := re.match(pattern, line[:500]):
                facts.append(one_line(fact.format(found[1]), 80))
    facts = list(dict.fromkeys(facts))[-MAX_FACTS:]
    if name:
        facts.insert(0, f"The user's name is {name}.")
    return "\n".join(f"- {fact}" for fact in facts or ["Nothing of note happened."])
