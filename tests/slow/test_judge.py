"""The judge extra: what it may approve, and what never reaches it."""

import os
import threading

import httpx
import pytest

from harness import call, calls, posix, say, stream
from shared.mock import wire
from shared.mock.engine import error
from shared.options import Options
from shared.ui import UI
from v5_sessions.extras.judge import judge
from v5_sessions.extras.judge.reach import objection
from v5_sessions.permissions import Gate

READ = "head -1 README.md"


def run(bench, verdict, *commands, answers=(), extras=("judge",), **options):
    """The bench takes a request that offers no tools for a summary."""
    bench.summary = say(verdict) if isinstance(verdict, str) else verdict
    replies = [*(call("bash", command=c) for c in commands or [READ]), say("ok")]
    lines = ["my own words", *answers]
    return bench.talk(*lines, replies=replies, extras=list(extras), **options)


@pytest.mark.parametrize("verdict", ["READ", "Read.\n", "<think>Hmm, no.</think> read"])
def test_after_a_clear_yes_nobody_is_asked(bench, verdict):
    run(bench, verdict)
    assert "Greeter" in bench.results[0] and not bench.shown("question")
    assert "The judge: it only reads. [tokens:" in bench.notices


@pytest.mark.parametrize(
    "verdict, shown",
    [
        ("WRITE", "may do more"),
        ("READ, but it deletes", 'unclear, "READ, but it deletes"'),
        ("yes", "unclear"),
        ("", "no verdict"),
        (stream(say("READ"), "length"), "unclear"),
        (error(401, "bad key"), "bad key"),
    ],
)
def test_after_anything_else_the_user_is_asked(bench, verdict, shown):
    run(bench, verdict, answers=["n"])
    assert len(bench.shown("question")) == 1 and "not approve" in bench.results[0]
    assert shown in bench.notices and bench.answer == "ok"


@pytest.fixture
def stalled():
    """A verdict of yes that comes only when the test is over."""
    over = threading.Event()
    yield lambda: over.wait(60) and say("READ")
    over.set()


def test_a_slow_judge_is_not_waited_for(bench, stalled, monkeypatch):
    monkeypatch.setattr(judge, "TIMEOUT", 0.2)
    run(bench, stalled, answers=["n"])
    assert "took over 0.2 s" in bench.notices and "not approve" in bench.results[0]


def test_a_turn_can_be_cancelled_while_the_judge_thinks(bench, stalled):
    agents = []
    run(bench, lambda: agents[0].ui.cancel() or stalled(), adapt=agents.append)
    assert bench.shown("error")[0].text == "Interrupted." and not bench.shown("result")
    assert not bench.shown("question")


def test_the_judge_is_sent_the_command_and_nothing_else(bench):
    run(bench, "READ", READ, "cat greet.py", wire=True)
    [message] = bench.summaries[1]["messages"]
    assert message["content"] == judge.PROMPT.format(command="cat greet.py")
    assert bench.summaries[1] in [event.body for event in bench.shown("wire_request")]
    assert "judge" not in bench.sent


def test_its_tokens_are_shown_and_counted_but_skew_no_estimate(bench):
    usage = {"prompt_tokens": 7000, "completion_tokens": 2}
    reply = httpx.Response(200, content=b"".join(wire.streamed(say("READ"), usage)))
    agent = run(bench, reply)
    assert "[tokens: 7,000 in, 2 out" in bench.notices and agent.model.density == 1
    assert [usage.get("prompt_tokens") for usage in agent.ui.outcome.usages].count(
        7000
    ) == 1


def test_it_is_not_asked_again_until_it_says_yes(bench):
    verdicts = iter(["WRITE", "READ"])
    run(bench, lambda: say(next(verdicts)), READ, READ, answers=["n", "n"])
    assert len(bench.summaries) == 1 and len(bench.shown("question")) == 2


def test_where_there_would_be_no_question_there_is_no_judge(bench):
    run(bench, "READ", deny=["bash:head *"])
    assert "denied" in bench.results[0]
    run(bench, "WRITE", allow=["bash:head *"])
    run(bench, "WRITE", yes=True)
    assert "Greeter" in bench.results[0] and not bench.summaries


def test_it_approves_no_edit_and_no_secret(bench):
    (bench.dir / ".env").write_text("swordfish")
    bench.summary = say("READ")
    edit = {"path": "greet.py", "old": "world", "new": "you"}
    work = [("edit_file", edit), ("write_file", {"path": "x", "content": ""})]
    work += [("read_file", {"path": ".env"}), ("bash", {"command": "cat .env"})]
    work += [("bash", {"command": "cat chat.jsonl"})]
    options = {"extras": ["judge"], "session": bench.dir / "chat.jsonl", "prompt": "go"}
    bench.talk(replies=[calls(*work), say("ok")], **options)
    assert ["not approve" in result for result in bench.results] == [True] * 5
    assert not bench.summaries


def test_it_judges_a_subagents_commands_too(bench):
    bench.summary = say("READ")
    replies = [
        call("task", prompt="job"),
        call("bash", command=READ),
        say("a"),
        say("b"),
    ]
    bench.talk("go", replies=replies, extras=["subagents", "judge"])
    assert "Greeter" in bench.requests[2]["messages"][-1]["content"]


@pytest.fixture
def gate(tmp_path):
    root = tmp_path.resolve() / "project"
    (root / "src").mkdir(parents=True)
    for name in [".env", "src/.env", "a.py", "my plan.txt", "../beside"]:
        (root / name).touch()
    os.symlink(".env", root / "innocent")
    os.symlink("../beside", root / "away")
    deny = ["read_file:my plan.txt", "read_file:private", "list_dir:unlisted"]
    options = Options(workspace=root, deny=deny)
    return Gate(options, UI(options))


@posix
@pytest.mark.parametrize(
    "command",
    [
        *["cat .env", "cat ./src/../.ENV", "cat .e''nv", 'cat ".e"nv', r"cat .e\nv"],
        *["cat<.env", "ls;cat .env", "cat innocent", "git show HEAD:.netrc"],
        *["grep --file=.netrc a.py", "grep -nf.netrc a.py", "sed '1r .netrc' a.py"],
        *["cat 'my plan.txt'", "cat private/x", "ls unlisted", "cat a.py#b .env"],
        *["cat .e*", "cat .en?", "cat .en[v]", "cat .{e,f}nv", "sh -c 'cat .e*'"],
        *["echo $TOKEN", 'echo "$TOKEN"', "cat `ls -A`", "cat $(ls -A)", "cat <(ls)"],
        *["env", "ls; printenv TOKEN", "e'n'v", "set", "export -p", "ps e"],
        *["grep -r KEY", "grep KEY -nR", "egrep --recursive KEY", "grep -d recurse K"],
        *["rg KEY", "git grep KEY", "ls -A | xargs cat", "find -exec cat '{}' +"],
        *["diff -N src b", "ls | tar c .", "tar c ';' ls .", "cd src && cat x"],
        *["cat ../beside", "cat away", "cat /etc/hosts", "cat ~/x", "ls /", "ls .."],
        *["cat /proc/self/cwd/.env", "ls # '\ncat .e* # '", "cat 'a", "ls " * 101],
    ],
)
def test_a_command_that_may_read_too_much_never_reaches_the_judge(gate, command):
    assert objection(command, gate)


@posix
@pytest.mark.parametrize(
    "command",
    [
        *["ls -R .", "ls src | sort -r", "find . -name '*.py'", "git diff HEAD~1"],
        *["grep -n 'a.*b$' a.py 2>/dev/null", "sed -n /start/p a.py", "cat run.sh"],
    ],
)
def test_an_ordinary_read_does(gate, command):
    assert objection(command, gate) == ""
