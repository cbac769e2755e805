"""In a lab the server is a script, so each of its errors was staged. The client's
advice about a key, a model or an address would send the learner the wrong way."""

import re

from shared.llm import server_errors
from shared.llm.client import EMPTY

SENTENCES = [
    *server_errors.ADVICE.values(),
    *server_errors.ADVICE_BY_TEXT.values(),
    server_errors.CHECK_REQUEST,
    server_errors.SEND_LESS,
    EMPTY.partition(". ")[2],
]
# The client has put the name of a variable in the place of {key}.
ADVICE = "|".join(map(re.escape, SENTENCES)).replace(re.escape("{key}"), r"\w+")


def without_advice(text: str) -> str:
    return re.sub(f" (?:{ADVICE})", "", text)
