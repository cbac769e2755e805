"""One small stream of our own for each shape that real servers send."""

import json

import pytest

from shared.errors import ModelError, TooLong
from shared.llm import sse
from shared.llm.server_errors import Transient
from shared.llm.stream import read_reply

DONE = "data: [DONE]\n\n"


def event(delta, finish=None, **more):
    chunk = {"choices": [{"delta": delta, "finish_reason": finish}], **more}
    return f"data: {json.dumps(chunk, ensure_ascii=False)}\n\n"


def piece(name=None, arguments=None, **more):
    return {"function": {"name": name, "arguments": arguments}, **more}


def read(*parts):
    body = "".join(parts).encode(errors="backslashreplace")
    return read_reply([body], lambda kind, text: None)


A, B = '{"a": 1}', '{"b": 2}'
ONE, TWO = [("f", A)], [("f", A), ("f", B)]
CALL_SHAPES = {
    "in pieces": (
        [piece("f", A[:3], index=0, id="x"), piece(None, A[3:], index=0)],
        ONE,
    ),
    "no index": (
        [piece("f", A[:3], id="x"), piece("", A[3:]), piece("f", B, id="y")],
        TWO,
    ),
    "an id that changes once": (
        [
            piece("f", "", index=0, id="x"),
            piece(None, A[:3], index=0, id="y"),
            piece(None, A[3:], index=0, id="y"),
        ],
        ONE,
    ),
    "all at 0": ([piece("f", A, index=0, id="x"), piece("f", B, index=0, id="y")], TWO),
    "from 1": ([piece("f", "", index=1, id="x"), piece(None, A, index=1)], ONE),
    "name repeated": ([piece("f", "", id="x"), piece("f", A, id="x")], ONE),
    "name repeated, no id": ([piece("f", A[:3], id="x"), piece("f", A[3:])], ONE),
    "empty ids": ([piece("f", A, id=""), piece("f", B, id="")], TWO),
    "one id twice": (
        [piece("f", A, index=0, id="0"), piece("f", B, index=1, id="0")],
        TWO,
    ),
    "interleaved": (
        [
            piece("f", "", index=0, id="x"),
            piece("f", B, index=1, id="y"),
            piece(None, A, index=0),
        ],
        TWO,
    ),
    "sent twice": ([piece("f", A, index=i, id="x") for i in (0, 1)], ONE),
    "sent twice in one place": ([piece("f", A, index=0, id="x")] * 2, ONE),
    "sent twice, spaced otherwise": (
        [piece("f", A, index=0, id="x"), piece("f", '{"a":1}', index=1, id="x")],
        ONE,
    ),
    "begun, then sent whole": (
        [piece("f", A[:3], index=0, id="x"), piece("f", A, index=1, id="x")],
        ONE,
    ),
    "asked for twice": ([piece("f", A, id="x"), piece("f", A, id="y")], ONE * 2),
    "again after another": (
        [piece("f", text, index=i, id="0") for i, text in enumerate([A, B, A])],
        TWO + ONE,
    ),
    "all so far": ([piece("f", A[:n], id="x") for n in (2, 5, 9)], ONE),
    "pieces, then whole": ([piece("f", t, id="x") for t in (A[:3], A[3:], A)], ONE),
    "{} first": ([piece("f", t, id="x") for t in ("{}", A[:3], A[3:])], ONE),
    "{} last": ([piece("f", t, id="x") for t in (A, "{}")], ONE),
    "two that conflict": ([piece("f", t, id="x") for t in (A, B)], [("f", A + B)]),
    "cut after an inner object": (
        [piece("f", t, id="x") for t in ('{"c": ', A)],
        [("f", '{"c": ' + A)],
    ),
    "a new id for each piece": (
        [piece("f", A[:3], index=0, id="x"), piece(None, A[3:], index=0, id="y")],
        ONE,
    ),
    "a new index for each piece": (
        [piece("f", A[:3], index=0, id="x"), piece(None, A[3:], index=1, id="x")],
        ONE,
    ),
    "name in pieces": (
        [piece("f", id="x"), piece("g"), piece(None, A)],
        [("fg", A)],
    ),
    "an object": ([piece("f", {"a": 1}, id="x")], ONE),
    "empty": ([piece("f", "", id="x")], [("f", "{}")]),
    "null": ([piece("f", None, id="x")], [("f", "{}")]),
    "the word null": ([piece("f", "null", id="x")], [("f", "{}")]),
}


@pytest.mark.parametrize("shape", CALL_SHAPES)
def test_tool_calls_are_joined(shape):
    pieces, expected = CALL_SHAPES[shape]
    apart = [event({"tool_calls": [p]}) for p in pieces] + [DONE]
    together = [event({"tool_calls": pieces}, "stop")]
    for parts in (apart, together):
        calls = read(*parts)["tool_calls"]
        assert [tuple(call["function"].values()) for call in calls] == expected
        assert len({call["id"] for call in calls} - {""}) == len(calls)


def test_arguments_lost_to_the_length_limit_are_not_taken_for_none():
    reply = read(event({"tool_calls": [piece("f", "", id="x")]}, "length"))
    assert reply["cut_short"] and reply["tool_calls"][0]["function"]["arguments"] == ""


HI = event({"content": "hi"})
WHOLE = json.dumps({"choices": [{"message": {"content": "hi"}}]}, indent=1)


@pytest.mark.parametrize(
    "body",
    [
        HI + DONE,
        HI + event({"content": None}, "stop"),
        HI + DONE.strip(),
        "\ufeff: keep-alive\n\n\n" + HI + "data:\n\n" + DONE + "data: junk\n\n",
        (HI + DONE).replace("\n", "\r\n").replace("data: ", "data:"),
        "event: message\nid: 1\n" + HI + DONE,
        (HI + DONE).replace("\n", "\r"),
        "event: ping\ndata: still here\n\n" + HI + DONE,
        "event: chunk\n" + HI + "event: end\n" + DONE,
        WHOLE,
    ],
)
def test_a_whole_reply_is_accepted_however_it_is_framed(body):
    assert read(body) == {"role": "assistant", "content": "hi"}


def test_a_crlf_that_is_cut_in_two_is_one_line_end():
    chunks = [b"data: a\r", b"", b"\ndata: b\r", b"\n", b"\n"]
    assert list(sse.events(chunks)) == [("data", "a\nb")]


@pytest.mark.parametrize(
    "text, thought, answer",
    [
        ("\n<think>a < b</thin</think>\n\nYes.", "a < b</thin", "Yes."),
        ("<think></think>Use <think>.", "", "Use <think>."),
        ("<think>never closed <", "never closed <", ""),
        ("Use <think>a</think>.", "", "Use <think>a</think>."),
        (" <thin", "", " <thin"),
    ],
)
def test_a_leading_think_block_is_reasoning_wherever_it_is_cut(text, thought, answer):
    for size in range(1, len(text) + 1):
        parts = [text[at : at + size] for at in range(0, len(text), size)]
        body = "".join(event({"content": part}) for part in parts) + DONE
        shown = {"reasoning": [], "text": []}
        reply = read_reply([body.encode()], lambda k, t, to=shown: to[k].append(t))
        assert (reply.get("reasoning", ""), reply["content"]) == (thought, answer)
        assert ["".join(pieces) for pieces in shown.values()] == [thought, answer]


@pytest.mark.parametrize(
    "ending",
    [
        "",
        'data: {"choi',
        event({}, "length") + event({}, error={"code": 502, "message": "oh"}) + DONE,
        'event: error\ndata: {"message": "oh"}\n\n',
        'error: {"message": "oh"}\n',
        'data: [{"error": {"message": "oh"}}]\n\n',
        event({}, "insufficient_system_resource") + DONE,
        event({}, "aborted") + DONE,
        event({"content": 5}) + DONE,
        event({"tool_calls": [3]}) + DONE,
        "data: 7\n\n" + DONE,
    ],
)
def test_a_failure_under_200_is_worth_another_try(ending):
    with pytest.raises(Transient):
        read(HI, ending)


def test_an_overflow_under_200_is_an_overflow():
    with pytest.raises(TooLong):
        read('data: {"error": "Context size has been exceeded."}\n\n')


def test_text_is_never_taken_for_a_line_end_and_surrogates_are_repaired():
    texts = ["a\u2028\u2029\x85b", "\ud83d", "\ude00", "\udc00"]
    reply = read(*(event({"content": text}) for text in texts), DONE)
    assert reply["content"] == "a\u2028\u2029\x85b\U0001f600\ufffd"


def test_typed_parts_are_sorted_into_thought_and_text():
    thought = {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]}
    reply = read(event({"content": [thought, {"type": "text", "text": "4"}]}), DONE)
    assert (reply["reasoning"], reply["content"]) == ("hm", "4")


def test_signatures_survive():
    details = [{"text": "a"}, {"text": "b"}, {"signature": "s"}]
    parts = [event({"reasoning_details": [{"index": 0, **d}]}) for d in details]
    parts.append(event({"tool_calls": [piece("f", A, id="x")]}))
    parts.append(event({"tool_calls": [{"extra_content": {"google": "g"}}]}))
    reply = read(*parts, DONE)
    assert reply["reasoning_details"] == [{"index": 0, "text": "ab", "signature": "s"}]
    assert [c["extra_content"] for c in reply["tool_calls"]] == [{"google": "g"}]


def test_the_last_usage_counts():
    extra = 'data: {"choices": [], "usage": {"prompt_tokens": 2}}\n\n'
    reply = read(event({}, "stop", usage={"prompt_tokens": 1}), extra, HI, DONE)
    assert reply["usage"] == {"prompt_tokens": 2}


def test_a_stream_cannot_go_on_for_ever(monkeypatch):
    monkeypatch.setattr(sse, "MAX_BYTES", 100)
    with pytest.raises(ModelError, match="200 MB"):
        read(HI * 10)
    monkeypatch.setattr(sse, "MAX_SILENCE", -1)
    with pytest.raises(ModelError, match="sent nothing"):
        read(": keep-alive\n")
