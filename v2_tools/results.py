"""What the model is told about each call. It is told something whatever happens,
because a server refuses a conversation in which a call has no result."""

from collections.abc import Sequence
from typing import Any

from shared.errors import Cancelled, ErrorResult
from shared.llm.messages import Message, ToolCall, tool_result

MAX_RESULT = 20_000  # characters
NOT_RUN = "error: not run, because the user cancelled the request."
UNKNOWN = "error: interrupted, outcome unknown. Check before you try it again."
REPEATED = "\n[You have made this call before, with this result. Try another way.]"


def for_model(call: ToolCall, result: str, history: Sequence[Any]) -> Message:
    """Limit a result's size, and tell a model that is going round in circles."""
    text = str(result) or "(empty)"
    if len(text) > MAX_RESULT:
        text = text[:MAX_RESULT] + "\n[Cut here. For the rest, ask for less.]"
    too_many = 1 if isinstance(result, ErrorResult) else 2  # A second look is fair.
    if repeats(call, text, history) >= too_many:
        text += REPEATED
    return tool_result(call["id"], text)


def repeats(call: ToolCall, text: str, history: Sequence[Any]) -> int:
    """How often this turn has already made the same call, and had the same result."""
    times, ids = 0, set()
    for message in reversed(history):  # so that we meet a result before its call
        if message.get("role") == "user":
            break
        if message.get("role") == "tool" and message["content"] == text:
            ids.add(message["tool_call_id"])
        for old in message.get("tool_calls", []):
            if old["id"] in ids and old["function"] == call["function"]:
                times += 1
            ids.discard(old["id"])  # A server may use one id in many replies.
    return times


def successes(history: list[Message]) -> list[tuple[ToolCall, str]]:
    """Each call that worked, in order, with its result."""
    found: list[tuple[ToolCall, str]] = []
    calls: dict[str, ToolCall] = {}
    for message in history:
        for call in message.get("tool_calls", []):
            calls[call["id"]] = call
        answered = calls.get(message.get("tool_call_id", ""))
        if answered and not message["content"].startswith("error:"):
            found.append((answered, message["content"].removesuffix(REPEATED)))
    return found


def cancelled(call: ToolCall, has_started: bool, stop: KeyboardInterrupt) -> Message:
    """The result of a call that Ctrl-C stopped. It says no more than we know."""
    if not has_started:
        return tool_result(call["id"], NOT_RUN)
    if isinstance(stop, Cancelled) and stop.output:
        return tool_result(call["id"], f"{UNKNOWN} It had printed:\n{stop.output}")
    return tool_result(call["id"], UNKNOWN)


def paired(messages: list[Message]) -> list[Message]:
    """Give each call exactly one result, or the server will refuse the request."""
    sent: list[Message] = []
    slots: dict[str, int] = {}  # for each call, where in `sent` its result goes
    for message in messages:
        if message["role"] != "tool":
            sent.append(message)
            slots = {}
            for call in message.get("tool_calls", []):
                slots[call["id"]] = len(sent)
                sent.append(tool_result(call["id"], UNKNOWN))  # until we find better
        elif message["tool_call_id"] in slots:
            sent[slots.pop(message["tool_call_id"])] = message
    return sent
