"""What every interface does: slash commands, and a cancel from another thread."""

import threading

import httpx
import pytest

from harness import call, calls, posix, say


@pytest.mark.parametrize(
    "line",
    ["/exit is broken, fix it", "/exit crashes", "/usr/bin/env", "/tools a b", "/"],
)
def test_a_message_that_starts_with_a_slash_is_sent(bench, line):
    bench.talk(line, replies=[say("ok")])
    assert bench.messages[-1]["content"] == line


@pytest.mark.parametrize("line", ["/exit", " /EXIT ", "/quit"])
def test_exit_leaves(bench, line):
    bench.talk(line, "hello")
    assert not bench.requests


def test_an_unknown_command_is_named_and_is_sent_only_under_p(bench):
    bench.talk("/model x")
    assert "no command /model" in bench.notices and not bench.requests
    bench.talk(prompt="/model x", replies=[say("ok")])
    assert "no command /model" in bench.notices and "/model x" in bench.sent


def test_result_shows_a_whole_result_or_change_and_sends_nothing(bench):
    text = "".join(f"line {n}\n" for n in range(99))
    write = call("write_file", path="a", content=text)
    replies = [write, call("read_file", path="a"), say("ok")]
    typed = ["/result", "go", "/result", "/result 2", "/result 3", "/result x"]
    bench.talk(*typed, replies=replies, yes=True)
    read, written = bench.shown("whole_result")
    assert (read.name, read.text, read.diff) == ("read_file", bench.results[1], None)
    assert "+line 98\n" in written.diff and len(bench.requests) == 3
    assert "No tool" in bench.notices and bench.notices.count("to 2.") == 2


def cancel_at(kind):
    def adapt(agent):
        def listen(event):
            if event["type"] == kind and event["text"]:
                agent.ui.listeners.remove(listen)
                thread = threading.Thread(target=agent.ui.cancel)
                thread.start()
                thread.join()

        agent.ui.listeners.append(listen)

    return adapt


def stopped_and_went_on(bench):
    return [done.ok for done in bench.shown("done")] == [False, True]


@pytest.mark.parametrize(
    "kind, reply",
    [
        ("text", say("word " * 200)),
        ("arguments", call("write_file", path="a", content="word " * 200)),
        ("retry", httpx.Response(429, headers={"Retry-After": "100"})),
    ],
)
def test_a_cancel_stops_a_stream_or_a_wait(bench, kind, reply):
    bench.talk(
        "go", "next", replies=[reply, say("ok")], adapt=cancel_at(kind), yes=True
    )
    assert stopped_and_went_on(bench) and len(bench.shown("reply")) == 1
    assert "was stopped" in bench.sent


@posix
def test_a_cancel_stops_a_command_and_the_model_gets_its_output(bench):
    both = calls(
        ("bash", {"command": "echo $((6*7)); sleep 60"}), ("bash", {"command": "ls"})
    )
    adapt = cancel_at("output")
    bench.talk("go", "next", replies=[both, say("ok")], adapt=adapt, yes=True)
    assert stopped_and_went_on(bench)
    assert bench.results[0].endswith("42\n") and "not run" in bench.results[1]
