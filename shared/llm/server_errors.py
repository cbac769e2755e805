"""What a server's error means: wait and retry, compact, or tell the user what to do."""

import json
import re
import time
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime
from typing import Any

from shared.errors import ModelError, TooLong

OVERFLOW = re.compile(
    "max(imum)? (context|prompt|model|allowed input) (length|size)"
    "|context[ _](length|size|window)[ _](has been |is )?exceed"
    "|(exceed(s|ed)?|(greater|longer) than)[ _](the )?(model's |available )?context"
    "|(prompt|input)( [(][^()]{0,30}[)])?[ _](is[ _])?too[ _]long"
    "|exceed context limit"
    "|context length of only|exceeds the maximum number of tokens allowed"
    "|exceeded model token limit|prompt exceeds max length|range of input length"
    r"|prompt token count of \d+ exceeds|reduce the length of the (messages|input)"
    "|no user query found in messages",  # Ollama has dropped it, to make room.
    re.IGNORECASE,
)
CHECK_ADDRESS = "Check --base-url, which often ends in /v1."
SEND_LESS = "Send less, or give the model a larger window."
CHECK_REQUEST = (
    "--wire shows the request. If it is sound, check --model and --base-url."
)
NAME_IT = "To have the roles take turns, add --provider llamacpp, or its like."
NO_EFFORT = "This model takes tools only on another API. Use --api responses."
ADVICE = {
    401: "Check the key in {key}.",
    402: "Add credit to the account.",
    403: "Check that the key in {key} may use this model.",
    404: "Check --model, --api and --base-url, which often ends in /v1.",
    **dict.fromkeys([301, 302, 307, 308, 405], CHECK_ADDRESS),
}
# Causes that only the text gives away, whatever the status.
ADVICE_BY_TEXT = {
    "api key": ADVICE[401],
    "insufficient_quota": ADVICE[402],
    "tools with reasoning_effort": NO_EFFORT,
    "credit balance is too low": ADVICE[402],
    "unexpected endpoint": CHECK_ADDRESS,
    "must alternate": NAME_IT,
    "unexpected role": NAME_IT,
    "--jinja": "Start llama-server with --jinja.",
    "supported api model names": "Name one of them with --model.",
}


class Transient(ModelError):
    """Worth another try: after `wait` seconds, where that is known."""

    def __init__(self, text: str, wait: float | None = None) -> None:
        super().__init__(text)
        self.wait = wait


def refusal(status: int, body: str, headers: Mapping[str, str]) -> ModelError:
    """The error for a response, or for an error that came inside a stream (200)."""
    error = explained(status, body)
    error.http_status, error.wait = status, wait_in(headers, body)
    return error


def explained(status: int, body: str) -> ModelError:
    cause = cause_in(body)
    what = "an error" if status == 200 else f"HTTP {status}"
    text = f"The server sent {what}: {cause.rstrip('. ')}."
    if status != 429 and (status == 413 or OVERFLOW.search(body)):
        return TooLong(f"{text} {SEND_LESS}")
    passing = status in (200, 408, 409, 429) or status >= 500
    for clue, advice in ADVICE_BY_TEXT.items():
        if clue in body.lower() and not (passing and clue == "api key"):
            return ModelError(f"{text} {advice}")
    if passing:
        return Transient(text)
    return ModelError(f"{text} {ADVICE.get(status, CHECK_REQUEST)}")


def advice_on_connecting(cause: str) -> str:
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        return (
            "If you trust whoever signed its certificate, such as your school, "
            "set SSL_CERT_FILE to their PEM file."
        )
    if "[SSL" in cause:
        return "If the server does not use TLS, begin --base-url with http://."
    return "Start the server, or check --base-url and the network."


def cause_in(body: str) -> str:
    try:
        return message_in(json.loads(body))
    except (ValueError, RecursionError):
        if body.lstrip().startswith("<"):
            title = re.search(r"<title>([^<]*)", body, re.IGNORECASE)
            return "a web page" + (f" ({title[1].strip()})" if title else "")
        return body.strip() or "no reason given"


def message_in(data: Any) -> str:
    """Every provider wraps its message differently."""
    match data:
        case {"message": str(message), "metadata": {"raw": str(raw)}}:
            return f"{message}: {cause_in(raw)}"
        case [inner, *_] | {"error": inner} | {"message": inner} | {"detail": inner}:
            return message_in(inner)
        case str():
            return data
    return json.dumps(data)


def wait_in(headers: Mapping[str, str], body: str) -> float | None:
    number = r"\d+(?:\.\d+)?"
    if re.fullmatch(number, headers.get("retry-after-ms", "")):
        return float(headers["retry-after-ms"]) / 1000
    if re.fullmatch(number, headers.get("retry-after", "")):
        return float(headers["retry-after"])
    if delay := re.search(rf'"retryDelay":\s*"({number})s"', body):
        return float(delay[1])
    try:
        date = parsedate_to_datetime(headers.get("retry-after", ""))
    except (ValueError, OverflowError):
        return None
    # With no zone it would be read as local time, which can fail on Windows.
    return max(date.replace(tzinfo=date.tzinfo or UTC).timestamp() - time.time(), 0)
