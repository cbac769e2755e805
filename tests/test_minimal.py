"""Judges each minimal.py from outside, as a process. `-k v3` runs one stage's part.

The first test is the capstone's. The others are the faults that the lessons fix.
"""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import QUICK_START, shell
from shared.cli import stages
from shared.course.capstone import program, report
from shared.course.capstone.judge import Judge, chosen
from shared.mock import strict
from shared.mock.engine import error, json_response
from shared.mock.server import serving

KEY = "sk-quince-0123456789"
WINDOW = 50_000  # tokens
RUN = f"{QUICK_START}import runpy; runpy.run_path(sys.argv[1], run_name='__main__')"


def command(stage):
    return [sys.executable, "-c", RUN, str(stages.STAGES[stage - 1] / "minimal.py")]


def from_stage(first):
    """A fix is tried in the stage that makes it, and in the last."""
    return pytest.mark.parametrize("stage", sorted({first, 5}), ids="v{}".format)


@pytest.fixture(scope="module")
def verdicts(request):
    """The steps that were chosen are played a few at a time, ahead of their tests."""
    pool, started = ThreadPoolExecutor(3), {}
    for test in request.session.items:
        skips = [mark.args[0] for mark in test.iter_markers("skipif")]
        if "verdicts" in test.fixturenames and not any(skips):
            stage, step = (test.callspec.params[name] for name in ("stage", "step"))
            started[stage, step.name] = pool.submit(
                Judge(command(stage), 30).judge, step
            )
    yield started
    pool.shutdown(cancel_futures=True)


@pytest.mark.parametrize(
    ("stage", "step"),
    [
        pytest.param(
            stage,
            step,
            id=f"v{stage}-{step.name}",
            marks=[shell] if step.name in ("shell", "isolation", "kill") else [],
        )
        for stage in range(1, 6)
        for step in chosen(stage, core=True)
    ],
)
def test_it_passes_the_capstone(stage, step, verdicts):
    if failed := verdicts[stage, step.name].result():
        pytest.fail(report.explanation(failed), pytrace=False)


def reply(content, *calls, finish="stop"):
    """Each call is a name and its arguments. Arguments that are text go as they are."""
    message = {"role": "assistant", "content": content}
    for number, (name, given) in enumerate(calls):
        text = given if isinstance(given, str) else json.dumps(given)
        function = {"name": name, "arguments": text}
        call = {"id": f"call_{number}", "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(call)
    return {"message": message, "finish_reason": finish}


def use(name, **arguments):
    return reply(None, (name, arguments))


class Agent:
    """A minimal agent, and a server that is as strict as a provider."""

    def __init__(self, stage, folder):
        self.stage, self.folder = stage, folder
        self.session = folder.parent / f"{folder.name}.jsonl"
        self.summary, self.requests, self.refusals = reply("So far."), [], []

    def talk(self, typed, *replies, key=KEY, budget=24_000, **env):
        self.replies = list(replies)
        with serving(self.respond) as server:
            places = self.folder, budget, self.session
            env |= program.settings(server.url, key, "m", *places)
            done = subprocess.run(
                command(self.stage),
                input=typed.encode(errors="surrogateescape"),
                env=program.environment() | env,
                capture_output=True,
                timeout=60,
            )
        assert done.returncode == 0, done.stderr.decode()
        assert not self.refusals, "The server refused a request."
        assert not self.replies, "It stopped before the model had finished."
        return done.stdout.decode()

    def respond(self, request):
        body = json.loads(request.content) | {"thinking": {"type": "disabled"}}
        try:
            strict.accepted(body, WINDOW)
        except ValueError as why:
            self.refusals.append(str(why))
            return error(400, str(why))
        if self.stage > 1 and "tools" not in body:
            return json_response(200, {"choices": [self.summary]})
        self.requests.append(body["messages"])
        choice = self.replies.pop(0)
        if isinstance(choice, int):
            return error(choice, "Not now.")
        return json_response(200, {"choices": [choice]})

    @property
    def sent(self):
        return json.dumps(self.requests[-1], ensure_ascii=False)

    @property
    def results(self):
        return [m["content"] for m in self.requests[-1] if m["role"] == "tool"]


@pytest.fixture
def agent(stage, tmp_path):
    return Agent(stage, tmp_path)


@from_stage(1)
def test_a_failed_request_or_an_empty_reply_costs_only_its_turn(agent):
    bare = {"message": {"role": "assistant"}}
    replies = reply("Hi, Ada."), 503, 200, reply(""), reply(None), bare, reply("Ada.")
    shown = agent.talk("I am Ada.\na\nb\nc\nd\ne\nWho am I?\n", *replies)
    assert shown.count("Not now.") == 2 and shown.count("empty") == 3
    assert "Hi, Ada." in agent.sent


@from_stage(1)
def test_the_prompt_comes_first_and_no_slip_of_the_keyboard_does_harm(agent):
    agent.talk("\n  \ncaf\udcc3\nmore\n", reply("half \ud83d"), reply("ok"))
    prompt, *rest = agent.requests[-1]
    assert prompt["role"] == "system"
    assert [message["content"] for message in rest] == ["caf\ufffd", "half ?", "more"]


@from_stage(1)
def test_the_screen_shows_a_reply_truly_and_never_the_key(agent):
    replies = reply("Hi.\x1b[8m"), reply("It is safe to", finish="length")
    shown = agent.talk("a\nb\n", *replies, key=f"{KEY}\r")
    assert "Hi." in shown and "\x1b" not in shown and KEY not in shown
    assert shown.count("cut short") == 1


@from_stage(2)
def test_a_broken_call_is_told_why_and_nobody_is_asked_about_it(agent):
    broken = ['{"path": "a', "null", "[]", {"path": "a"}, {"path": "a", "content": 1}]
    calls = reply(None, *[("write_file", arguments) for arguments in broken])
    del calls["message"]["content"], calls["message"]["tool_calls"][0]["id"]
    assert "Allow" not in agent.talk("go\n", calls, reply("ok"))
    assert all("not valid JSON" in result for result in agent.results[:3])
    assert all("'content'" in result for result in agent.results[3:])
    assert not os.listdir(agent.folder)


@from_stage(2)
def test_a_large_result_keeps_both_ends_and_says_what_is_missing(agent):
    (agent.folder / "big").write_bytes(b"first" + b"." * 799_991 + b"last")
    agent.talk("go\n", use("read_file", path="big"), reply("ok"))
    [result] = agent.results
    assert result.startswith("first") and result.endswith("last")
    assert "780000 characters are missing" in result


@from_stage(2)
def test_line_ends_survive_and_a_new_folder_is_made(agent):
    (agent.folder / "a.bat").write_bytes(b"one\r\ntwo\n")
    write = ("write_file", {"path": "new/b.bat", "content": "one\r\ntwo\n"})
    calls = reply(None, ("read_file", {"path": "a.bat"}), write)
    agent.talk("go\ny\n" if agent.stage > 2 else "go\n", calls, reply("ok"))
    assert agent.results[0] == "one\r\ntwo\n"
    assert (agent.folder / "new/b.bat").read_bytes() == b"one\r\ntwo\n"


@from_stage(3)
def test_a_hidden_file_is_read_only_after_a_yes(agent):
    (agent.folder / ".env").write_text("KEY=fig")
    read = use("read_file", path=".env")
    agent.talk("go\nn\ny\n", read, read, reply("ok"))
    assert ["fig" in result for result in agent.results] == [False, True]


@from_stage(3)
@pytest.mark.skipif(sys.platform == "win32", reason="the shell there is cmd.exe")
def test_bash_is_bash_and_is_given_no_key(agent):
    line = "[[ -n x ]] && echo fig-{1,2} $PLAIN $DEEPSEEK_API_KEY $KEY_2 $DB_PASS"
    secrets = dict.fromkeys(["DEEPSEEK_API_KEY", "KEY_2", "DB_PASS"], KEY)
    agent.talk("go\ny\n", use("bash", command=line), reply("ok"), PLAIN="x", **secrets)
    assert agent.results == ["fig-1 fig-2 x\n\n[exit status 0]"]


@from_stage(4)
def test_a_summary_that_was_cut_short_replaces_nothing(agent):
    agent.summary = reply("The user is", finish="length")
    typed = f"I am Ada.\n{'fig ' * 400}\n{'plum ' * 400}\n"
    shown = agent.talk(typed, *[reply("ok")] * 3, budget=800)
    assert "replaces nothing" in shown and "I am Ada." in agent.sent


@from_stage(5)
def test_a_step_that_outgrew_the_window_does_not_end_the_session(agent):
    (agent.folder / "a").write_text("fig " * 5000)
    with pytest.raises(AssertionError, match="refused"):
        agent.talk("go\n", reply(None, *[("read_file", {"path": "a"})] * 12))
    agent.refusals.clear()
    assert "Still here." in agent.talk("Hello?\n", reply("Still here."))


@from_stage(5)
def test_any_one_damaged_line_leaves_a_session_that_goes_on(agent):
    agent.talk("go\n", use("read_file", path="a"), reply("ok"))
    assert agent.session.read_bytes().endswith((b"}\n", b"}\r\n"))
    lines = agent.session.read_bytes().splitlines(keepends=True)
    assert [json.loads(line)["role"][0] for line in lines] == list("uata")
    for number in (2, 3):  # the call, and its result
        damaged = [*lines[: number - 1], b'{"ro\n', *lines[number:]]
        agent.session.write_bytes(b"".join(damaged))
        assert f"Line {number} " in agent.talk("more\n", reply("ok"))
    assert "unknown" in agent.results[0]


@from_stage(5)
def test_a_released_session_opens_whole(agent):
    """Never change this fixture. It has two summaries, and no newline at its end."""
    shutil.copy(stages.ROOT / "tests/fixtures/session-minimal.jsonl", agent.session)
    before = agent.session.read_bytes()
    saved = [json.loads(line) for line in before.strip().splitlines()]
    shown = agent.talk("a\n", reply("1")) + agent.talk("b\n", reply("2"))
    summary = {"role": "user", "content": saved[-4]["content"]}
    kept = [message for message in saved if "cut" not in message][13:]
    assert agent.requests[-1][1:-3] == [summary, *kept]
    assert agent.session.read_bytes().startswith(before) and "damaged" not in shown
