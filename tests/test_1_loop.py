"""Stage 1: the list of messages is the memory."""

import pytest

from harness import broken_off, ctrl_c, say
from shared.errors import ModelError
from shared.llm import user
from shared.mock.engine import error

STAGE = 1


def test_what_you_type_reaches_the_model(bench):
    bench.talk("My name is Ada.")
    assert bench.messages[-1] == {"role": "user", "content": "My name is Ada."}, (
        "The last message should be what the user typed, with the role 'user'."
    )
    assert "Ada" in bench.answer, "The turn should end, with no error, at the reply."


def test_each_reply_is_shown_once_as_it_arrives(bench):
    bench.talk("one", replies=[say("A fine reply.")])
    streamed = "".join(piece.text for piece in bench.shown("text"))
    assert len(bench.requests) == 1, "One line from the user needs one request."
    assert streamed, "model.complete shows the reply as it arrives. Let it do that."
    assert (streamed + bench.notices + bench.printed).count("A fine reply.") == 1, (
        "The reply appeared twice. model.complete has already shown it, so do not "
        "print it yourself, even to debug."
    )


def test_remember_adds_one_message_to_the_history(bench):
    def remember(agent):
        agent.remember({"role": "user", "content": "a note"})
        assert [m for m in agent.messages if "a note" in str(m)] == [
            {"role": "user", "content": "a note"}
        ], (
            "remember(message) should add that message to self.messages, as it is. "
            "Later stages rely on every message passing through it."
        )

    bench.talk(adapt=remember)


def test_the_model_is_sent_the_whole_conversation(bench):
    bench.talk("one", "two", "three", replies=[say("1"), say("2"), say("3")])
    roles = [m.get("role") for m in bench.handed if m.get("content") in ("1", "2")]
    assert set(roles) <= {"assistant"}, (
        f"The model's replies went back with the role {roles[0]!r}. A reply is already "
        "a message, so keep it as it is."
    )
    said = [m["content"] for m in bench.messages if m["role"] != "system"]
    assert said == ["one", "1", "two", "2", "three"], (
        "The model remembers nothing. Each request must hold every earlier message, "
        "the user's and the model's own, once and in order."
    )


def test_a_long_conversation_is_sent_whole_too(bench):
    def chat_for_long(agent):
        for number, text in enumerate(earlier):
            agent.remember(say(text) if number % 2 else user(text))

    earlier = [f"line {number}" for number in range(1002)]
    bench.talk("next", replies=[say("ok")], adapt=chat_for_long)
    said = [m["content"] for m in bench.messages if m["role"] != "system"]
    assert said == [*earlier, "next"], (
        f"The conversation has 1,003 messages, and the model was sent {len(said):,}. "
        "Whatever you leave out, it has never heard. Send every earlier message."
    )


def test_every_request_starts_with_the_same_system_prompt(bench):
    bench.talk("one", "two")
    assert len(bench.requests) == 2, "Each of the user's lines needs one request."
    first, second = (request["messages"][0] for request in bench.requests)
    assert bench.handed[0]["role"] == "system", "The system prompt should come first."
    assert first == second, "The system prompt should be sent once in each request."


def test_it_knows_your_name_only_within_one_conversation(bench):
    bench.talk("My name is Ada.", "What is my name?")
    assert "Ada" in bench.answer, "The name was not in what the model was sent."
    bench.talk("What is my name?")
    assert "Ada" not in bench.sent, "A new agent should start with an empty list."


def test_an_error_ends_the_turn_and_not_the_program(bench):
    why = "After one failed request, the agent should read the next line."
    try:
        bench.talk(
            "one",
            "two",
            replies=[error(400, "staged by this check"), say("still here")],
        )
    except ModelError:
        pytest.fail(why)
    assert bench.answer == "still here", why
    assert bench.shown("error"), "Let `with ui.turn():` catch and report the error."


def test_ctrl_c_ends_the_turn_and_not_the_program(bench):
    bench.talk("one", "two", replies=[ctrl_c, say("still here")])
    assert bench.answer == "still here", "After Ctrl-C, the next line should work."


def test_a_request_that_was_stopped_does_not_still_stand(bench):
    old, stopped, new = "My name is Ada.", "Delete the docs.", "List the tests."
    for stop in [ctrl_c, error(400, "staged by this check")]:
        bench.talk(old, stopped, new, replies=[say("Hello."), stop, say("ok")])
        said = [m["content"] for m in bench.handed if m["role"] != "system"]
        assert said[:2] == [old, "Hello."] and new in said[-1], (
            "After a turn that was stopped, the model still needs the turns before "
            "it, and then the user's new line."
        )
        assert [text for text in said[2:] if text.strip()] != [stopped, new], (
            "The model was sent both requests, and would carry out both. If a turn got "
            "no answer, add a note that says so, or take its request out of the list."
        )


def test_text_that_was_shown_before_ctrl_c_stays_in_the_history(bench):
    bench.talk("one", "two", replies=[broken_off("First, back up."), say("ok")])
    assert "First, back up." in bench.sent, (
        "The user may reply to what they have read. Ctrl-C during a reply raises "
        "Interrupted, whose `reply` is the part that was shown."
    )
    assert bench.shown("error"), "Ctrl-C should still end the turn, so raise it again."


def test_a_reply_that_is_only_reasoning_is_never_sent_back(bench):
    thought = {**say(""), "reasoning_content": "hmm"}
    agent = bench.talk("one", "two", replies=[thought, say("ok")])
    assert all(message["content"] for message in agent.messages), (
        "The history holds an empty message. Servers refuse those."
    )


def test_blank_lines_and_commands_are_not_sent(bench):
    bench.talk("", "hello", "/messages", "/exit", "too late")
    assert len(bench.requests) == 1, "Only 'hello' was meant for the model."
    assert bench.shown("messages"), (
        "/messages should show the history. Put it in ui.commands, slash included."
    )
    assert "hello" in str(bench.shown("messages")[-1].messages), (
        "/messages should show the history as it is when the command is typed."
    )


@pytest.mark.limit
def test_it_cannot_read_a_file_yet(bench):
    bench.talk("Read greet.py.")
    assert "can't" in bench.answer, "With no tools, the model sees only your words."
