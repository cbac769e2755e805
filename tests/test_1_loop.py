"""Stage 1: the list of messages is the memory."""

import pytest

from harness import broken_off, ctrl_c, newer, say
from shared.errors import ModelError
from shared.mock.engine import error

STAGE = 1


def test_what_you_type_reaches_the_model(bench):
    bench.talk("My name is Ada.")
    assert bench.messages[-1] == {"role": "user", "content": "My name is Ada."}, (
        "The last message should be what the user typed, with the role 'user'."
    )
    assert "Ada" in bench.answer, "The turn should end, with no error, at the reply."


def test_the_model_is_sent_the_whole_conversation(bench):
    bench.talk("one", "two", "three", replies=[say("1"), say("2"), say("3")])
    said = [m["content"] for m in bench.messages if m["role"] != "system"]
    assert said == ["one", "1", "two", "2", "three"], (
        "The model remembers nothing. Each request must hold every earlier message, "
        "the user's and the model's own, once and in order."
    )


def test_every_request_starts_with_the_same_system_prompt(bench):
    bench.talk("one", "two")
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


@newer
def test_a_request_that_was_stopped_does_not_still_stand(bench):
    for stop, word in [(ctrl_c, "cancelled"), (error(400, "staged"), "interrupted")]:
        bench.talk("Delete the docs.", "List the tests.", replies=[stop, say("ok")])
        assert word in bench.messages[-2]["content"], (
            "The model was sent both requests, and would carry out both. Do the work "
            "of a turn inside `with self.ui.if_stopped(self.remember):`."
        )


@newer
def test_text_that_was_shown_before_ctrl_c_stays_in_the_history(bench):
    bench.talk("one", "two", replies=[broken_off("First, back up."), say("ok")])
    assert "First, back up." in bench.sent, "The user may reply to what they have read."


def test_a_reply_that_is_only_reasoning_is_never_sent_back(bench):
    thought = {**say(""), "reasoning_content": "hmm"}
    agent = bench.talk("one", "two", replies=[thought, say("ok")])
    assert all(message["content"] for message in agent.messages), (
        "The history holds an empty message. Servers refuse those."
    )


def test_blank_lines_and_commands_are_not_sent(bench):
    bench.talk("", "hello", "/messages", "/exit", "too late")
    assert len(bench.requests) == 1, "Only 'hello' was meant for the model."
    assert bench.shown("messages"), "/messages should show the history."


@pytest.mark.limit
def test_it_cannot_read_a_file_yet(bench):
    bench.talk("Read greet.py.")
    assert "can't" in bench.answer, "With no tools, the model sees only your words."
