"""The lab write-stream: lines go in, and one message must come out."""

import json

import pytest

from shared.cli import stages
from shared.errors import ModelError

STAGE = 2
DONE = "data: [DONE]"


def data(**delta):
    return "data: " + json.dumps({"choices": [{"index": 0, "delta": delta}]})


def first(index, name, **arguments):
    function = {"name": name, **arguments}
    piece = {"index": index, "id": f"id-{index}", "type": "function"}
    return data(tool_calls=[{**piece, "function": function}])


def later(index, arguments, **more):
    piece = {"index": index, "function": {"arguments": arguments}, **more}
    return data(tool_calls=[piece])


def whole(index, name, arguments):
    function = {"name": name, "arguments": arguments}
    return {"id": f"id-{index}", "type": "function", "function": function}


class Reader:
    """Calls the learner's function, and keeps the lines for a failure's message."""

    def __init__(self, bench):
        self.bench, self.shown, self.shown_by_line = bench, [], []

    def __call__(self, *lines):
        def arriving():
            for line in lines:
                self.shown_by_line.append("".join(map(str, self.shown)))
                yield line

        self.bench.given = "\n".join(["read_reply was given these lines:", *lines])
        read_reply = stages.load(self.bench.folder, "stream").read_reply
        reply = read_reply(arriving(), self.shown.append)
        assert isinstance(reply, dict), f"Return the message, a dict, not {reply!r}."
        return reply

    def expect_calls(self, lines, wanted, advice):
        calls = self(*lines, DONE).get("tool_calls")
        assert isinstance(calls, list) and all(isinstance(c, dict) for c in calls), (
            f'The message\'s "tool_calls" should be a list of calls. It is {calls!r}.'
        )
        kept = [{key: call.get(key) for key in wanted[0]} for call in calls]
        assert kept == wanted, f"{advice}\nExpected: {wanted}\nReturned: {calls}"


@pytest.fixture
def read(bench):
    return Reader(bench)


def test_the_pieces_of_text_are_joined(read):
    pieces = ["Send ", "data: ", "then", " [DONE]", "\n"]
    reply = read(*(data(content=piece) for piece in pieces), DONE)
    assert reply.get("role") == "assistant", 'The message\'s role is "assistant".'
    assert reply.get("content") == "".join(pieces), (
        f"The content should be {''.join(pieces)!r}, with each piece just as it came. "
        f"It is {reply.get('content')!r}."
    )
    assert not reply.get("tool_calls"), (
        "This reply has no calls, so it should list none."
    )


def test_text_is_shown_as_it_arrives(read):
    read(data(content="one "), data(content="two"), DONE)
    assert "".join(map(str, read.shown)) == "one two", (
        f"Pass each new piece of text to `show`, once. It was given {read.shown}."
    )
    assert read.shown_by_line == ["", "one ", "one two"], (
        "The user would see nothing until the end. Show each piece before you take the "
        "next line, and do not make a list of the lines first."
    )


def test_lines_and_fields_that_carry_nothing_are_passed_over(read):
    reply = read(
        ": keep-alive",
        data(role="assistant", content=None),
        "",
        data(content="hi", tool_calls=None, reasoning_content=None),
        data(),
        'data: {"choices": [], "usage": {"prompt_tokens": 9}}',
        DONE,
    )
    assert reply.get("content") == "hi" == "".join(map(str, read.shown)), (
        f"The only text here is 'hi'. You showed {read.shown}, and returned {reply}."
    )


def test_the_pieces_of_a_call_are_joined(read):
    lines = [
        first(0, "read_file", arguments='{"pa'),
        later(0, 'th": '),
        later(0, '"a"}'),
    ]
    advice = "Three pieces make one call, whose arguments are one string."
    read.expect_calls(lines, [whole(0, "read_file", '{"path": "a"}')], advice)
    assert read(*lines, DONE).get("content") == "", 'With no text, the content is "".'


def test_a_piece_may_lack_its_arguments_or_have_a_null_id(read):
    lines = [first(0, "list_dir"), later(0, "{", id=None), later(0, "}", type=None)]
    advice = "A field that is missing or null changes nothing."
    read.expect_calls(lines, [whole(0, "list_dir", "{}")], advice)


def test_the_index_says_which_call_a_piece_belongs_to(read):
    both = [{"index": n, "function": {"arguments": "}"}} for n in (0, 1)]
    lines = [first(0, "read_file", arguments="{"), first(1, "read_file", arguments="{")]
    lines += [later(0, '"path": "a"'), later(1, '"path": "b"'), data(tool_calls=both)]
    wanted = [whole(n, "read_file", f'{{"path": "{p}"}}') for n, p in enumerate("ab")]
    advice = "A piece belongs to the call with its index, and a delta may have several."
    read.expect_calls(lines, wanted, advice)


def test_arguments_that_are_not_json_are_kept_as_they_came(read):
    advice = "Do not parse the arguments. The toolbox does, and tells the model."
    lines = [first(0, "read_file", arguments='{"path": "a')]
    read.expect_calls(lines, [whole(0, "read_file", '{"path": "a')], advice)


def test_one_delta_may_hold_both_text_and_a_call(read):
    piece = {"index": 0, **whole(0, "list_dir", "{}")}
    lines = [data(content="Let me look.", tool_calls=[piece])]
    advice = "Look at every field of a delta: `if`, and not `elif`."
    read.expect_calls(lines, [whole(0, "list_dir", "{}")], advice)
    assert read(*lines, DONE).get("content") == "Let me look.", advice


def test_reasoning_is_kept_and_not_shown(read):
    thoughts = [data(reasoning_content="Let me "), data(reasoning_content="think.")]
    reply = read(*thoughts, data(content="Yes."), DONE)
    assert reply.get("reasoning_content") == "Let me think.", (
        "Join the reasoning under its own name. Some servers refuse the next request "
        f"unless it is sent back. You returned {reply}."
    )
    assert reply.get("content") == "Yes." == "".join(read.shown), (
        "Reasoning is not part of the answer, so keep it out of `content` and `show`."
    )


def test_a_stream_that_breaks_off_is_no_reply(read):
    for lines in [
        [first(0, "write_file", arguments="{")],
        [data(content="Do not")],
        [],
    ]:
        try:
            read(*lines)
        except ModelError:
            continue
        pytest.fail(
            "These lines end before [DONE], and you returned what had arrived. The "
            "agent would take half a reply for the whole. Raise a ModelError."
        )
