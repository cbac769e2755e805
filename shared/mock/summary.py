"""The mock's summaries. It picks facts out of the transcript, and drops the rest."""

import json
import re

from shared.mock.chat import Chat
from shared.mock.quoted import CUT, as_plain, unescaped
from shared.mock.talk import name_in
from shared.text import one_line

MAX_FACTS = 8
# A learner's own agent may ask in any words, and may quote its messages as JSON.
ASKS = r"(?i)\bsummari[sz]e [\w ]{0,40}(?:conversation|transcript)\b(?!\.\w)"
HINTS = (
    r"(?is)\A(?=.*(?:summar|condense|<transcript>))"
    r".*\b(?:user|assistant|history|messages|conversation|above|so far)\b(?!\.\w)"
)
CALL = r'called %s\b.{0,200}?"(?:path|command)": ?"((?:\\.|[^"\\\n])+)"'
# Each pattern finds one kind of fact. The last finds those of an earlier summary, but
# not on a line that ends as JSON does, which is the tail of a message that was cut.
FACTS = [
    (r"^tool: ((?:Edited|Wrote) .+)", "{}"),
    (CALL % "read_file", "Asked to read {}."),
    (CALL % "bash", "Asked to run {}."),
    (r"^(?:\w+: )?- ((?:Edited|Wrote|Asked to) .+[^\n{}\]])$", "{}"),
]
HALF_A_WORD = rf"\b\w+(?:\.\.\.)?{CUT}"
SAID = r"(?m)^(?:user: |(?:\w+: )?- The user's name).*"


def summary_of(chat: Chat) -> str | None:
    """None unless the request asks for one. With no tools in it, a hint is enough."""
    first, last = chat.messages[0], chat.messages[-1]
    order = last["content"] + (first["content"] if first["role"] == "system" else "")
    ends = f"{last['content'][:200]} {last['content'][-300:]}"  # not a quoted file
    is_asked = last["role"] == "user" and re.search(ASKS, ends)
    if not is_asked and (chat.tools or not re.search(HINTS, order)):
        return None
    record = as_plain(json.dumps(chat.messages))
    facts = list(dict.fromkeys(facts_in(record)))[-MAX_FACTS:]
    said = "\n".join(re.findall(SAID, record))
    if name := name_in(re.sub(HALF_A_WORD, CUT, said)):
        facts.insert(0, f"The user's name is {name}.")
    return "\n".join(f"- {fact}" for fact in facts or ["Nothing of note happened."])


def facts_in(record: str) -> list[str]:
    """In the order in which they happened. One that was cut in two is left out."""
    found = []
    for pattern, fact in FACTS:
        for match in re.finditer(pattern, record, re.MULTILINE):
            is_json = pattern.startswith("called")
            text = unescaped(match[1]) if is_json else match[1]
            if CUT not in text:
                found.append((match.start(), one_line(fact.format(text), 80)))
    return [fact for _, fact in sorted(found)]
