"""Signs that a model meant to call a tool and did not, and what it is then told.

The client adds a call that cannot run to such a reply, with the sign as its arguments.
The reminder comes back as that call's result, so it is shown, counted and saved like
any other. No JSON reader takes a sign, so no agent can run one by mistake.
"""

import re
from collections.abc import Mapping, Sequence
from typing import Any

QUOTED, CUT_OFF, NOT_MADE = "(written amid text)", "(cut off)", "(never made)"
REMINDERS = {
    QUOTED: "that call was written amid text, so it was not run. To run it, send the "
    "call again by itself, with no other words.",
    CUT_OFF: "your reply was too long and was lost. Send one short call.",
    NOT_MADE: "no file has been changed yet. Call write_file with `path` and the whole "
    "new `content`, or edit_file. If no change is needed, say why.",
}
DONE = "updated|changed|edited|modified|renamed|fixed|added|replaced|corrected"
TO_DO = "update|change|edit|modify|rename|fix|add|replace|correct"
CLAIM = re.compile(
    rf"\b(?:(?:has|have) been|I|I have|I've) (?:now |successfully )?(?:{DONE})\b"
    rf"|\b(?:I will|I'll|let me|let's) (?:now )?(?:{TO_DO})\b"
    rf"|\b(?:{DONE}) (?:code|version|file|function|script)\b[^`]{{0,80}}```",
    re.IGNORECASE,
)
ORDER = re.compile(
    rf"(?:^|[.,:] +|\b(?:please|can you|could you) )(?:{TO_DO}|make|set|remove)\b",
    re.IGNORECASE,
)
LOOKS = ("read_file", "list_dir")
STOPPED = re.compile("error: (the user|denied|blocked|not run, because|interrupted)")


def missing_call(reply: Mapping[str, Any], sent: Sequence[Mapping[str, Any]]) -> str:
    """The sign that a reply shows, if any. A turn gets each reminder once at most."""
    if not reply["content"].strip():
        # Some servers hold back a call until it is whole, and drop one that is not.
        thought = reply.get("reasoning") or reply.get("reasoning_content")
        sign = CUT_OFF if reply.get("cut_short") and not thought else ""
    elif sent[-1]["role"] == "tool" and should_have_changed(reply["content"], sent):
        sign = NOT_MADE if has_only_looked(sent) else ""
    else:
        sign = ""
    for message in reversed(sent):
        if not sign or message["role"] == "user":
            break
        if message["role"] == "tool" and REMINDERS[sign] in message["content"]:
            return ""
    return sign


def should_have_changed(text: str, sent: Sequence[Mapping[str, Any]]) -> bool:
    """It speaks of a change, or it answers an order to make one with a lecture."""
    requests = [message["content"] for message in sent if message["role"] == "user"]
    was_ordered = requests and ORDER.search(requests[-1][-1000:])
    is_lecture = len(text) > 80 and "does not exist" not in sent[-1]["content"]
    return bool(CLAIM.search(text[:20_000]) or (was_ordered and is_lecture))


def has_only_looked(sent: Sequence[Mapping[str, Any]]) -> bool:
    """No change in view has worked, and nobody has said no to one."""
    names = {}
    for message in sent:
        for call in message.get("tool_calls", []):
            names[call["id"]] = call["function"]["name"]
        if message["role"] == "tool":
            is_look = names.get(message["tool_call_id"]) in LOOKS
            failed = message["content"].startswith("error:")
            if STOPPED.match(message["content"]) or not (is_look or failed):
                return False
    return True
