"""Telling when a reply should have changed a file or run something, and only talked."""

import re
from collections.abc import Iterator, Sequence

from shared.llm.messages import Function, Message, ToolCall
from shared.reminders import CUT_OFF, NOT_MADE, NOT_RUN, REMINDERS

DONE = "updated|changed|edited|modified|renamed|fixed|added|replaced|corrected"
TO_DO = "update|change|edit|modify|rename|fix|add|replace|correct"
ALSO_TO_DO = (
    "make|set|remove|append|insert|raise|lower|increase|decrease|implement|switch|bump"
)
OPENING = r"(?:^|[.,:] +(?:and |then )*|\b(?:please|can you|could you) )"
ANNOUNCED = re.compile(
    r"\b(?:I will|I'll|let me) (?:now )?(?:call|use) (?:the )?`?(?:edit|write)_file",
    re.IGNORECASE,
)
CLAIM = re.compile(
    rf"\b(?:(?:has|have) been|I|I have|I've) (?:now |successfully )?(?:{DONE})\b"
    rf"|\b(?:I will|I'll|let me|let's) (?:now )?(?:{TO_DO})\b"
    rf"|\b(?:{DONE}) (?:code|version|file|function|script)\b[^`]{{0,80}}```",
    re.IGNORECASE,
)
ORDER = re.compile(
    rf"(?:{OPENING}(?:{TO_DO}|{ALSO_TO_DO})| and fix)\b"
    r"(?! (?:a list|a plan|a summary|me|sure|up)\b)"
    r"|\b(?!(?:I|we|you)\b)\w+ should\b[^?]*$",
    re.IGNORECASE,
)
RUN = re.compile(
    rf"{OPENING}(?:run|execute)\b"
    r"|\bwhat (?:\w+ )?(?:does|will) [^?]{1,80} (?:print|output)\b",
    re.IGNORECASE,
)
LOOKS, CHANGES = ("read_file", "list_dir"), ("edit_file", "write_file")
FAILED = re.compile(r"^\[exit status -?[1-9]", re.MULTILINE)
STOPPED = re.compile("error: (the user|denied|blocked|not run, because|interrupted)")


def reminder_for(
    reply: Message, sent: Sequence[Message], tools: list[str], may_be_small: bool
) -> Function | None:
    """A call that cannot run, whose result will say what the reply lacked."""
    if "edit_file" in tools and (sign := missing_call(reply, sent, may_be_small)):
        return {"name": "edit_file", "arguments": sign}
    if "bash" in tools and may_be_small and missing_run(reply, sent):
        return {"name": "bash", "arguments": NOT_RUN}
    return None


def missing_call(reply: Message, sent: Sequence[Message], may_be_small: bool) -> str:
    """The sign that a reply shows, if any. Only a claim earns a second reminder."""
    text, turn = reply["content"], this_turn(sent)
    is_claim = bool(CLAIM.search(text[:20_000]))
    is_due = bool(turn) and turn[-1]["role"] == "tool" and has_only_looked(sent)
    if text.strip():
        has_begun = bool(turn) or is_claim or "```" in text
        is_idle = may_be_small and has_begun and is_all_talk(text, sent)
        sign = NOT_MADE if is_idle or (is_due and is_claim) else ""
    elif reply.get("reasoning") or reply.get("reasoning_content"):
        sign = ""
    else:  # Some servers drop a call that is not whole, or that they cannot read.
        is_lost = reply.get("cut_short") or (is_due and was_ordered(sent))
        sign = CUT_OFF if is_lost else ""
    given = sum(REMINDERS.get(sign, "") in result for *_, result in results_of(turn))
    return sign if given < (2 if is_claim else 1) else ""


def missing_run(reply: Message, sent: Sequence[Message]) -> bool:
    """It was told to run something, and answers without having tried."""
    turn = this_turn(sent)
    has_tried = any(
        call["function"]["name"] == "bash" or STOPPED.match(result)
        for _, call, result in results_of(turn)
    )
    is_answer = reply["content"].strip()[-1:] not in ("", "?")
    return is_answer and not has_tried and bool(RUN.search(request_in(sent)))


def is_all_talk(text: str, sent: Sequence[Message]) -> bool:
    """It was to make a change, and talks instead, with no reason or question."""
    turn = this_turn(sent)
    has_reason = "does not exist" in sent[-1]["content"] or text.rstrip().endswith("?")
    has_edited = any(
        call["function"]["name"] in CHANGES and not only_looked(call, result)
        for _, call, result in results_of(turn)
    )
    is_refused = any(STOPPED.match(result) for *_, result in results_of(turn))
    is_promised = bool(ANNOUNCED.search(text)) and not has_edited and not is_refused
    is_owed = was_ordered(sent) and has_only_looked(turn)
    return (is_owed or is_promised) and not has_reason


def was_ordered(sent: Sequence[Message]) -> bool:
    return bool(ORDER.search(request_in(sent)))


def request_in(sent: Sequence[Message]) -> str:
    """The end of the user's last message."""
    requests = [message["content"] for message in sent if message["role"] == "user"]
    return requests[-1][-1000:] if requests else ""


def has_only_looked(sent: Sequence[Message]) -> bool:
    """No change in view has worked, and nobody has said no to one."""
    return all(
        only_looked(call, result) and not STOPPED.match(result)
        for _, call, result in results_of(sent)
    )


def only_looked(call: ToolCall, result: str) -> bool:
    """We take a command that failed to have changed nothing."""
    has_failed = result.startswith("error:") or FAILED.search(result)
    return call["function"]["name"] in LOOKS or bool(has_failed)


def this_turn(messages: Sequence[Message]) -> Sequence[Message]:
    """Those after the user's last."""
    start = len(messages)
    while start and messages[start - 1]["role"] != "user":
        start -= 1
    return messages[start:]


def results_of(messages: Sequence[Message]) -> Iterator[tuple[Message, ToolCall, str]]:
    """Each result, after the reply and the call that it answers."""
    made: dict[str, tuple[Message, ToolCall]] = {}
    for message in messages:
        if message["role"] != "tool":
            made = {c["id"]: (message, c) for c in message.get("tool_calls", [])}
        elif message["tool_call_id"] in made:
            yield *made[message["tool_call_id"]], message["content"]
