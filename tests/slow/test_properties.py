"""What must hold for every input, tried on seeded random ones."""

import copy
import json
import re
from types import SimpleNamespace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from harness import calls, say
from shared.files.diffs import lines_of, unified
from shared.files.textfile import TextFile
from shared.llm import system, tool_result, user
from shared.llm.endpoint import connect
from shared.llm.stream import read_reply
from shared.mock import strict, wire
from shared.options import Options
from v5_sessions.compaction import Context
from v5_sessions.results import paired
from v5_sessions.session import Session
from v5_sessions.view import split, view

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=150,
    suppress_health_check=[HealthCheck.too_slow],
)
texts = st.text(st.sampled_from('ab {}"\\\n\r\u2028\x85\xe9\U0001f600'), max_size=20)
ids = st.sampled_from(["0", "a", "b:1"])
QUIET = SimpleNamespace(notice=lambda text: None)


@st.composite
def asking(draw):
    arguments = draw(st.lists(st.just("{}") | texts, min_size=1, max_size=3))
    message = calls(*(("f", text) for text in arguments))
    for made in message["tool_calls"]:
        made["id"] = draw(ids)
    return message


# In any order at all, as damage and interruptions can leave them.
long_texts = st.builds(lambda text, times: text * times, texts, st.integers(1, 60))
messages = st.one_of(
    long_texts.map(user),
    long_texts.map(say),
    asking(),
    st.builds(tool_result, ids, long_texts),
)


@seeded
@given(texts, texts, st.dictionaries(texts, texts, min_size=1), st.data())
def test_a_stream_gives_the_same_reply_however_it_is_cut(text, thought, given, data):
    message = {**calls(("f", given)), "content": text, "reasoning_content": thought}
    message["tool_calls"][0]["id"] = "a"
    body = b""
    for event in wire.streamed(message)[:-1]:  # as raw UTF-8, so that cuts split it
        raw = json.dumps(json.loads(event[6:]), ensure_ascii=False)
        body += f"data: {raw}\r\n\r\n".encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(body)), max_size=40)))
    chunks = [body[a:b] for a, b in zip([0, *cuts], [*cuts, len(body)], strict=True)]
    for cut in (chunks, [body[n : n + 1] for n in range(len(body))]):
        assert read_reply(cut, lambda *_: None) == message


@seeded
@given(st.lists(messages, max_size=25), st.integers(1, 1500))
def test_any_history_and_budget_give_a_view_that_the_mock_accepts(script, budget):
    model = connect(Options())
    summariser = SimpleNamespace(complete=lambda *_, **__: say("s"), density=1)
    history, summarised = [], 0
    for number, message in enumerate(script, 1):
        history.append(message)
        before = copy.deepcopy(history)
        if entry := Context(budget).compact(history, summariser, QUIET):
            summarised += entry["summarised"]
        assert history == before
        history += [entry] if entry else []
        assert split(history)[2] == script[summarised:number]
        tools = [{"type": "function", "function": {"name": "f"}}]
        body = model.body([system("s"), *paired(view(history))], tools)
        strict.accepted(body, window=10**6)


@settings(seeded, max_examples=8)
@given(st.lists(texts.map(user) | asking(), min_size=1, max_size=3))
def test_a_session_cut_at_any_byte_keeps_every_whole_line(tmp_path_factory, history):
    session = Session(tmp_path_factory.mktemp("cut") / "s.jsonl", QUIET)
    session.load()
    for message in history:
        session.append(message)
    whole = session.path.read_bytes()
    for cut in range(len(whole) + 1):
        session.path.write_bytes(whole[:cut])
        # A line that lacks only its LF is whole too.
        kept = history[: max(whole[: cut + 1].count(b"\n") - 1, 0)]
        assert session.load() == kept
        session.append(user("next"))
        assert session.load() == [*kept, user("next")]


line_ends = st.sampled_from([b"\n", b"\r\n", b"\r"])
odd_bytes = st.lists(st.integers(1, 255), max_size=4).map(bytes)
surroundings = st.lists(line_ends | odd_bytes).map(b"".join)


@seeded
@given(surroundings, surroundings, line_ends, st.text("ab\\1\n"))
def test_an_edit_changes_no_byte_outside_its_match(
    tmp_path_factory, head, tail, end, new
):
    path = tmp_path_factory.getbasetemp() / "edited"
    path.write_bytes(head + b"<old" + end + b"text>" + tail)
    file = TextFile(path)
    start = file.text.index("<old\ntext>")
    edited = file.replaced(start, start + 10, new)
    assert edited == head + new.encode().replace(b"\n", end) + tail


@seeded
@given(*[st.lists(st.sampled_from(["a\n", "b\n", "c\n"]), max_size=30)] * 2)
def test_a_diff_holds_the_whole_change(old, new):
    rebuilt, done = [], 0
    for row in lines_of(unified("".join(old), "".join(new))):
        if header := re.match(r"@@ -(\d+),(\d+)", row):
            start = int(header[1]) - (header[2] != "0")
            rebuilt, done = rebuilt + old[done:start], start
            continue
        if row[0] != "+":
            assert old[done] == row[1:]
            done += 1
        if row[0] != "-":
            rebuilt.append(row[1:])
    assert rebuilt + old[done:] == new
