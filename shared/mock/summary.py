"""The mock's summaries. It picks facts out of the transcript, and drops the rest."""

import json
import re

from shared.mock.chat import Chat
from shared.mock.talk import name_in
from shared.text import one_line

MAX_FACTS = 8
# A learner's own agent may ask in any words, and may quote its messages as JSON.
ASKS = r"(?i)\bsummari[sz]e [\w ]{0,40}(?:conversation|transcript)\b(?!\.\w)"
HINTS = (
    r"(?is)\A(?=.*(?:summar|condense|<transcript>))"
    r".*\b(?:user|assistant|history|messages|conversation|above|so far)\b(?!\.\w)"
)
QUOTED_ROLE = r"""role['"]: ?['"](\w+)['"],[^{}]{0,80}?content['"]: ?['"]"""
CALL = r"""(?:called |name\W+)%s\W+(?:arguments\W+)?(?:path|command)": ?"([^"\n]+)"""
# Each pattern finds one kind of fact. The last finds those of an earlier summary.
FACTS = [
    (r"""^tool: ((?:Edited|Wrote) [^'"\n]+)""", "{}"),
    (CALL % "read_file", "Asked to read {}."),
    (CALL % "bash", "Asked to run {}."),
    (r"^- ((?:Edited|Wrote|Asked to) .+)", "{}"),
]


def summary_of(chat: Chat) -> str | None:
    """None unless the request asks for one. With no tools in it, a hint is enough."""
    first, last = chat.messages[0], chat.messages[-1]
    order = last["content"] + (first["content"] if first["role"] == "system" else "")
    ends = f"{last['content'][:200]} {last['content'][-300:]}"  # not a quoted file
    is_asked = last["role"] == "user" and re.search(ASKS, ends)
    if not is_asked and (chat.tools or not re.search(HINTS, order)):
        return None
    record = re.sub(r"\\{1,3}n", "\n", json.dumps(chat.messages, ensure_ascii=False))
    record = re.sub(QUOTED_ROLE, r"\n\1: ", re.sub(r'\\{1,7}"', '"', record))
    said = re.findall(r"(?m)^(?:user: |- The user's name).*", record)
    found = sorted(
        (match.start(), one_line(fact.format(match[1]), 80))
        for pattern, fact in FACTS
        for match in re.finditer(pattern, record, re.MULTILINE)
    )
    facts = list(dict.fromkeys(fact for _, fact in found))[-MAX_FACTS:]
    if name := name_in("\n".join(said)):
        facts.insert(0, f"The user's name is {name}.")
    return "\n".join(f"- {fact}" for fact in facts or ["Nothing of note happened."])
