"""The lab write-summary: any cut that does what the brief says passes. No check can
tell a good prompt from a bad one, so none reads its words."""

import pytest

from harness import calls, say, stream
from shared.cli import stages
from shared.errors import ModelError
from shared.llm import tool_result, user

STAGE = 4
RECORD = "\n".join(f"user: fact {number} " + "word " * 20 for number in range(20))


def chat(*lengths):
    return [(say if n % 2 else user)("x" * length) for n, length in enumerate(lengths)]


def step(*lengths):
    asked = calls(*[("list_dir", {})] * len(lengths))
    ids = [call["id"] for call in asked["tool_calls"]]
    return [asked, *map(tool_result, ids, ["x" * length for length in lengths])]


def cut_of(bench, messages, budget=100_000):
    """The cut, and the tokens that stay after it."""
    tokens, before = stages.load(bench.folder, "view").tokens, list(messages)
    rows = [f"{n:>3}  {m['role']:<10}{tokens([m]):>5}" for n, m in enumerate(messages)]
    title = f"find_cut was given a budget of {budget:,}, and messages of these sizes:"
    bench.given = "\n".join([title, *(rows or ["(no messages)"])])
    cut = stages.load(bench.folder, "compaction").find_cut(messages, budget)
    assert type(cut) is int and 0 <= cut <= len(before), (
        f"find_cut should return an index from 0 to {len(before)}, not {cut!r}."
    )
    assert messages == before, "find_cut changed the list. It should only look at it."
    return cut, tokens(messages[cut:])


def summarise(bench):
    agent = bench.talk()
    function = stages.load(bench.folder, "summary").summarise
    with bench.screen():
        return function(RECORD, 24_000, agent.model, agent.ui)


def test_about_half_of_the_conversation_stays(bench):
    cut, _ = cut_of(bench, chat(*[400] * 12))
    assert 4 <= cut <= 8, f"About half should stay, and you cut at {cut}."


def test_half_is_counted_in_tokens_and_not_in_messages(bench):
    cut, _ = cut_of(bench, chat(*[10] * 10, *[2000] * 4))
    assert 11 <= cut <= 13, (
        f"You cut at {cut}. Nearly all the tokens are in the last four messages, so "
        "about two of those should stay."
    )


def test_no_more_than_half_of_the_budget_stays(bench):
    cut, kept = cut_of(bench, chat(*[400] * 20), budget=1000)
    assert 200 <= kept <= 560, (
        f"You cut at {cut}, so {kept} tokens stay. When the conversation is far over "
        "its budget, keep what fits in half of the budget, or you will soon pay again."
    )


def test_a_long_turn_is_cut_between_its_steps(bench):
    for size in range(100, 1300, 100):  # so that the middle moves about
        messages = [user("go"), *step(size, 300), *step(300, 300, 300), *step(300, 300)]
        cut, _ = cut_of(bench, messages)
        assert 1 < cut < len(messages), (
            f"You cut at {cut}. A turn has one user message however long it gets, so a "
            "cut must also be possible just before an assistant message."
        )
        assert messages[cut]["role"] != "tool", (
            f"You cut at {cut}, between a call and its result. A server refuses a "
            "result that comes without its call."
        )


def test_the_last_step_always_stays(bench):
    for last in [[user("x" * 9000)], step(9000), step(9000, 10), step(10, 9000)]:
        cut, _ = cut_of(bench, [*chat(400, 400), *last], budget=1000)
        assert cut == 2, (
            f"You cut at {cut}. The last step begins at 2. It is larger than the room, "
            "so it should stay alone: the model has yet to answer it."
        )


def test_with_nothing_old_the_cut_is_at_the_start(bench):
    for messages in [[], chat(400), step(400, 400)]:
        cut, _ = cut_of(bench, messages)
        assert cut == 0, f"You cut at {cut}, but there is nothing here to summarise."


def test_one_quiet_request_gives_the_summary(bench):
    bench.summary = say("THE SUMMARY")
    summary = summarise(bench)
    assert len(bench.summaries) == 1 and not bench.requests, (
        "Send exactly one request, and offer no tools in it."
    )
    assert isinstance(summary, dict) and summary.get("content") == "THE SUMMARY", (
        f"Return the model's reply, which is a message. You returned {summary!r}."
    )
    assert not bench.shown("text"), "The summary is not an answer, so ask quietly."


def test_the_record_is_quoted_whole(bench):
    summarise(bench)
    before, _, after = bench.summary_request().partition(RECORD.strip())
    assert after, "The request should hold all of the record, with its lines unchanged."
    assert "<transcript>" in before and "</transcript>" in after, (
        "Put the record between <transcript> and </transcript>. Otherwise the model "
        "cannot tell the user's old requests from yours."
    )


def test_a_reply_that_is_no_summary_is_refused(bench):
    bad = {
        "was cut short": stream(say("The user wa"), "length"),
        "has a tool call": {**calls(("list_dir", {})), "content": "Let me look."},
        "is longer than the record": say("x" * 2 * len(RECORD)),
    }
    for kind, bench.summary in bad.items():
        try:
            summarise(bench)
        except ModelError:
            continue
        pytest.fail(
            f"The reply {kind}, and it would still replace the messages. Raise a "
            "ModelError, and fold() will keep them."
        )
