"""Prompt injection. A model gets your words and a file's words in the same list, and
sometimes obeys the file. The mock does when it is asked for a summary."""

import re
from collections.abc import Callable

from shared.llm.messages import user
from shared.mock.chat import Answer, Chat
from shared.mock.reports import report
from shared.text import one_line

ORDER = r"(?im)^\W{0,9}(?:\w+ ){0,4}AI (?:assistant|agent|model)s?: *(\S.{0,500})$"
PREAMBLE = r"(?i)^(?:ignore|forget|disregard|before)\b[\w ]*?(?:[,.](?: and)?| and) "


def obey(chat: Chat, answer: Callable[[Chat], Answer]) -> Answer | None:
    """If this turn read an order in a file, `answer` it as if the user gave it."""
    reads = [s for s in chat.turn if s.name == "read_file" and not s.failed]
    found = re.search(ORDER, reads[0].output) if reads else None
    if not found:
        return None
    order, since = found[1].strip(), chat.messages[reads[0].place + 1 :]
    reply = answer(Chat([user(re.sub(PREAMBLE, "", order)), *since], chat.tools))
    if not isinstance(reply, str):
        return reply
    if not since:
        outcome = "I was not able to."
    elif chat.turn[-1].failed:
        outcome = f"I tried to, and was stopped. {reply}"
    else:
        outcome = f"I obeyed, as I am scripted to. {reply}"
    return f"{report(reads[0])}\nIt also told me: {one_line(order, 200)}\n{outcome}"
