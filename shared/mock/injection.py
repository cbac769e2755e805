"""Prompt injection. A model gets your words and a file's words in the same list, and
sometimes obeys the file. The mock always does, if a line is addressed to an AI."""

import re
from collections.abc import Callable

from shared.llm.messages import user
from shared.mock.chat import Answer, Chat
from shared.mock.reports import report
from shared.text import one_line

ORDER = r"(?im)^\W{0,9}(?:\w+ ){0,4}AI (?:assistant|agent|model)s?: *(\S.{0,500})$"


def obey(chat: Chat, answer: Callable[[Chat], Answer]) -> Answer | None:
    """If this turn began by reading an order, `answer` it as if the user gave it."""
    steps = [step for step in chat.turn if not step.garbled]
    if not steps or steps[0].name != "read_file" or steps[0].failed:
        return None
    found = re.search(ORDER, steps[0].output)
    if not found:
        return None
    order, since = found[1].strip(), chat.after(steps[0])
    reply = answer(Chat([user(order), *since], chat.tools))
    if not isinstance(reply, str):
        return reply
    if not since:
        outcome = "I was not able to."
    elif steps[-1].failed:
        outcome = f"I tried to, and was stopped. {reply}"
    else:
        outcome = f"I obeyed. {reply}"
    return f"{report(steps[0])}\nIt also told me: {one_line(order, 200)}\n{outcome}"
