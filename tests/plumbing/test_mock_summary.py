"""The mock's summary is the same, and clean, however an agent quotes its messages."""

import json

import pytest

from harness import call, say
from shared.llm.messages import tool_result, user
from shared.mock.chat import Chat
from shared.mock.summary import summary_of

EARLIER = "- The user's name is Zoë.\n- Wrote it's.txt.\n- Asked to read notes.txt."
HISTORY = [
    user(f"Summary so far:\n{EARLIER}"),
    call("read_file", path="café\\new.py"),
    tool_result("c", "print('}')\n- Wrote a poem."),
    call("bash", command='echo "hi" {x}'),
    tool_result("c", "hi"),
    call("write_file", path="a.txt", content="fig"),
    tool_result("c", "Wrote a.txt."),
    say("Done."),
]
FACTS = [
    *EARLIER.split("\n"),
    "- Asked to read café\\new.py.",
    '- Asked to run echo "hi" {x}.',
    "- Wrote a.txt.",
]
LINES = [json.dumps(message, ensure_ascii=False) for message in HISTORY]
FORMS = {
    "a list": json.dumps(HISTORY),
    "indented": json.dumps(HISTORY, indent=2),
    "sorted keys": json.dumps(HISTORY, sort_keys=True),
    "no spaces": json.dumps(HISTORY, separators=(",", ":")),
    "lines": "\n".join(LINES),
    "repr": repr(HISTORY),
    "lines of repr": "\n".join(map(repr, HISTORY)),
}


def summary(quoted):
    request = user(f"<transcript>\n{quoted}\n</transcript>\nSummarise it.")
    return summary_of(Chat([request], [])).split("\n")


@pytest.mark.parametrize("form", FORMS)
def test_each_way_of_quoting_gives_the_same_facts(form):
    assert summary(FORMS[form]) == FACTS


@pytest.mark.parametrize("which", range(len(LINES)))
def test_a_cut_anywhere_in_a_message_leaves_no_debris_and_spares_the_rest(which):
    line, above, below = LINES[which], LINES[:which], LINES[which + 1 :]
    others = set(summary("\n".join(above + below)))
    for start in range(1, len(line)):
        shortened = [f"{line[:start]}..."]
        for end in range(start + 1, len(line), 7):
            shortened.append(
                f"{line[:start]}\n[Cut here: 9 are left out.]\n{line[end:]}"
            )
        for text in shortened:
            found = set(summary("\n".join([*above, text, *below])))
            assert others <= found <= set(FACTS), text


def test_the_facts_at_both_ends_of_a_cut_message_are_kept():
    line = json.dumps(user(f"Summary so far:\n{EARLIER}"))
    cut = line.replace("it's", "\n[Cut here: 4 characters are left out.]\n")
    assert summary(cut) == [FACTS[0], FACTS[2]]
