"""Details of v5 that no stage check pins down, since a learner may fairly differ."""

import json
import runpy
from types import SimpleNamespace

import pytest

from harness import call, calls, say
from shared.errors import ModelError
from shared.llm import tool_result, user
from shared.options import Options
from shared.ui import UI
from v5_sessions.compaction import Context, entry_for, find_cut
from v5_sessions.summary import fold
from v5_sessions.view import tokens

QUIET = UI(Options())
CHAT = [user("u" * 400), say("a" * 400)] * 4


def model(*replies, density=1):
    """It gives the replies in turn, then fails, and keeps what it was sent."""
    left, sent = list(replies), []

    def complete(messages, ui, quiet):
        sent.append(messages[0]["content"])
        if not left:
            raise ModelError("No.")
        return say(left.pop(0))

    return SimpleNamespace(complete=complete, sent=sent, density=density)


def test_the_cut_keeps_half_of_the_messages_or_of_the_budget():
    assert find_cut(CHAT, 10**6) in (4, 5)
    assert find_cut(CHAT, 2 * tokens(CHAT[-2:]) + 10) == 6


def test_a_request_is_kept_word_for_word_only_if_the_cut_has_passed_it():
    assert [bool(entry_for(CHAT, cut, "S")["request"]) for cut in (6, 7)] == [0, 1]


def test_a_summary_that_could_save_little_is_not_worth_trying():
    huge = user("x" * 40_000)
    assert not Context(9000).is_worth_trying([*CHAT, huge])
    assert Context(8000).is_worth_trying([*CHAT, huge])


def test_the_wait_doubles_after_each_failure_and_ends_with_a_success():
    context, tried = Context(300), []
    for length in range(8, 40):
        history = (CHAT * 5)[:length]
        if context.is_worth_trying(history):
            tried.append(length)
            assert context.compact(history, model(), QUIET) is None
    assert tried == [8, 12, 20, 36]
    assert context.compact(CHAT, model("S", "S"), QUIET)
    assert context.is_worth_trying(CHAT) and context.wait == 4


def test_a_summary_that_leaves_the_view_no_smaller_is_thrown_away():
    history = [user("u" * 800), call("list_dir"), say("ok")]
    assert Context(1000).compact(history, model("S" * 300), QUIET) is None


def test_an_overflow_sets_the_budget_to_three_quarters():
    context = Context(24_000)
    context.stay_under(8000)
    assert context.budget == 6000


@pytest.mark.parametrize("density", [1, 2])
def test_a_piece_fills_three_quarters_of_the_budget_by_the_servers_count(density):
    dense = model("S", density=density)
    done = fold("", CHAT * 10, 2000, dense, QUIET)[1]
    assert 5500 < done * 410 * density <= 6100 and "under 100 words" in dense.sent[0]


def test_a_failure_between_a_call_and_its_result_keeps_both():
    asked = call("write_file", content="x" * 850)
    older = [user("u" * 900), asked, tool_result("id", "r" * 900)]
    history = [*older, say("a" * 900), user("next")]
    entry = Context(100).compact(history, model("S"), QUIET)
    assert entry["summarised"] == 1


def test_a_summary_is_not_shown_as_if_it_were_an_answer(bench):
    bench.summary = say("THE SUMMARY")
    bench.talk("word " * 100, "word " * 100, "/compact")
    assert bench.summaries and not bench.answer


def test_the_user_hears_once_that_a_request_is_over_the_budget(bench):
    bench.talk("word " * 2000, budget=1500)
    assert bench.notices.count("over the budget") == 1 and not bench.summaries


def test_the_tools_are_described_and_can_be_listed(bench):
    bench.talk("hi", "/tools")
    tools = {tool["name"]: tool for tool in bench.shown("tools")[0].tools}
    assert all(tool["description"] for tool in tools.values()) and len(tools) == 5
    assert "afresh" in tools["bash"]["description"]


def test_a_command_has_a_minute_by_default_and_ten_at_most(bench):
    def adapt(agent):
        agent.shell.runner = lambda argv, cwd, env, timeout, ui: SimpleNamespace(
            status=None, output=str(timeout)
        )

    work = calls(("bash", {"command": "x"}), ("bash", {"command": "x", "timeout": 601}))
    bench.talk("go", replies=[work, say("ok")], adapt=adapt, yes=True)
    assert "timed out" in bench.results[0] and bench.results[0].endswith("\n60")
    assert "600" in bench.results[1]


def test_a_refusal_says_that_the_user_did_not_approve(bench):
    bench.talk("Write x with one", "n")
    assert "did not approve" in bench.results[0]


def test_nothing_outranks_the_rule_that_guards_the_session(bench):
    file = bench.dir / "s.jsonl"
    replies = [call("edit_file", path="s.jsonl", old="version", new=""), say("ok")]
    agent = bench.talk("go", replies=replies, session=file, allow=["*"])
    assert "denied" in bench.results[0] and agent.session.path == file


def test_any_turn_without_an_answer_is_marked_when_the_session_goes_on(bench):
    file, asked = bench.dir / "s.jsonl", call("list_dir")
    turn = [
        user("go"),
        asked,
        tool_result(asked["tool_calls"][0]["id"], "a"),
        say("ok"),
    ]
    for length in range(1, 5):
        file.write_text("".join(json.dumps(entry) + "\n" for entry in turn[:length]))
        bench.talk("next", session=file)
        assert ("[Note from" in bench.sent) == (length < 4)


def test_agent_py_can_be_run_as_a_file(folder, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["agent.py", "-p", "My name is Ada."])
    monkeypatch.setattr("sys.stdin", None)
    with pytest.raises(SystemExit):
        runpy.run_path(str(folder / "agent.py"), run_name="__main__")
    assert "Ada" in capsys.readouterr().out


def test_a_very_long_history_is_not_summarised_without_a_yes(bench):
    file = bench.dir / "s.jsonl"
    file.write_text("".join(json.dumps(entry) + "\n" for entry in CHAT * 80))
    bench.summary = say("S")
    bench.talk(prompt="hi", session=file, budget=2000, yes=True)
    assert "requests" in bench.shown("error")[0].text and not bench.summaries
    bench.talk("hi", "n", session=file, budget=2000)
    assert bench.shown("question") and not bench.summaries
    bench.talk("hi", "y", session=file, budget=2000)
    assert len(bench.summaries) > 25 and bench.shown("done")[0].ok


def test_twenty_summaries_need_no_question():
    summariser = model(*["S"] * 30)
    assert fold("", CHAT * 35, 2000, summariser, QUIET)[1] == 280
    assert len(summariser.sent) >= 20


def test_a_reply_may_have_five_hundred_calls_but_not_thousands(bench):
    many = [("list_dir", {"path": f"no-{number}"}) for number in range(1001)]
    bench.talk("go", replies=[calls(*many[:500]), say("ok")], budget=100_000)
    assert len(bench.results) == 500
    bench.talk("go", replies=[calls(*many)])
    assert "over 1,000" in bench.shown("error")[0].text and not bench.shown("call")
