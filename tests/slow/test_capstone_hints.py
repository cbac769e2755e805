"""A failure is named for what it is, gets advice that fits, and can be repeated."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from shared.cli import dispatch

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="needs node")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs sh and signals")
BRIEF = "--timeout=4"  # only where a program is meant to hang
# Each takes a line and gets a reply. A test adds what it does with the reply.
PYTHON = """\
import os, sys, httpx
env = {name.removeprefix("PINOCCHIO_"): text for name, text in os.environ.items()}
shape = {"type": "object", "properties": {"path": {"type": "string"}}}
tools = [{"type": "function", "function": {"name": "read_file", "parameters": shape}}]
messages = [{"role": "user", "content": input()}]
reply = httpx.post(
    env["BASE_URL"] + "/chat/completions",
    headers={"Authorization": "Bearer " + env["API_KEY"]},
    json={"model": env["MODEL"], "messages": messages, "tools": tools},
).json()["choices"][0]["message"]
"""
NODE = """\
const env = (name) => process.env[`PINOCCHIO_${name}`];
const line = await new Promise((done) => process.stdin.on("data", done));
const parameters = { type: "object", properties: { path: { type: "string" } } };
const tools = [{ type: "function", function: { name: "read_file", parameters } }];
const messages = [{ role: "user", content: `${line}`.split("\\n")[0] }];
const response = await fetch(`${env("BASE_URL")}/chat/completions`, {
  method: "POST",
  headers: { Authorization: `Bearer ${env("API_KEY")}` },
  body: JSON.stringify({ model: env("MODEL"), messages, tools }),
});
const reply = (await response.json()).choices[0].message;
"""
WAIT = "; sys.stdin.readline()"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def fail(capsys):
    """Judges a program that must fail, and returns all that was printed."""

    def run(source, *flags, command=(sys.executable, "mine.py")):
        Path(command[-1]).write_text(source)
        assert dispatch.main(["capstone", *flags, "--", *command]) == 1
        return capsys.readouterr().out

    return run


def advice(printed):
    """The problem and the hint, on one line."""
    return " ".join(printed.partition("Problem:")[2].partition("To repeat")[0].split())


def test_a_python_crash_gets_its_error_and_nothing_on_flushing_or_node(fail):
    printed = fail(PYTHON + "reply['text']", "--stage=1", "--core", "--keep-going")
    assert advice(printed).startswith("It crashed while we waited for")
    assert "The error: KeyError: 'text' Hint:" in advice(printed)
    assert "Passed 0 of 3" in printed and not re.search("flush|Node", printed)


@pytest.mark.parametrize("source", ["import absent", "raise SystemExit('absent')"])
def test_an_end_before_any_request_gets_no_advice_about_the_step(source, fail):
    said = advice(fail(source, "--step=torn-line"))
    assert "absent" in said and "newline" not in said


@posix
def test_a_crash_by_a_signal_is_named(fail):
    assert "It crashed with SIGKILL" in fail("import os; os.kill(os.getpid(), 9)")


@needs_node
@pytest.mark.parametrize(
    ("step", "slip", "error", "hint"),
    [
        ("history", "reply.a.b", "TypeError: Cannot read", "rl.question()"),
        ("end-of-input", "throw 'no Error'", "no Error", "Leave the loop"),
        ("read", "reply.content.trim()", "TypeError: Cannot read", 'content ?? ""'),
    ],
)
def test_a_node_crash_gets_its_error_and_nothing_on_python(
    step, slip, error, hint, fail
):
    said = advice(fail(NODE + slip, "--step", step, command=["node", "mine.mjs"]))
    assert f"The error: {error}" in said and hint in said
    assert not re.search(r"flush|Python|Node\.js v", said)


@pytest.mark.parametrize(
    ("step", "slip", "is_null"),
    [
        ("read", "reply['content'].strip()", True),
        ("read", "'agent> ' + reply['content']", True),
        ("read", "reply.get('usage').get('total')", False),
        ("read", "reply['text']", False),
        ("reply", "reply.get('text').strip()", False),
    ],
)
def test_only_a_crash_on_null_content_is_told_that_it_can_be(step, slip, is_null, fail):
    said = advice(fail(PYTHON + slip, "--step", step))
    assert "It crashed" in said and ('"content" can be null' in said) == is_null


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        (PYTHON + "print(reply['content'])" + WAIT, "flush=True"),
        (PYTHON + "print('Hello', flush=True)" + WAIT, "print choices[0]"),
        (PYTHON + "print(reply, file=sys.stderr)" + WAIT, "went to stderr"),
        ("import sys; sys.stdin.read()", "not all of stdin"),
    ],
    ids=["unflushed", "wrong text", "stderr", "no request"],
)
def test_only_a_program_that_is_silent_after_a_reply_is_told_to_flush(
    source, hint, fail
):
    said = advice(fail(source, BRIEF))
    assert hint in said and ("flush" in said) == ("flush" in hint)


@posix
def test_a_silent_program_of_no_known_language_gets_general_advice(fail):
    Path("mine.py").write_text(PYTHON + "print(reply['content'])" + WAIT)
    said = advice(fail(f"'{sys.executable}' mine.py", BRIEF, command=["sh", "start"]))
    assert "is it flushed?" in said and "flush=True" not in said


@posix
@pytest.mark.parametrize("flags", [[], ["--timeout", "77"]])
def test_the_printed_command_repeats_the_failure(flags, fail, capsys):
    command = [sys.executable, "Ada's $agent.py"]
    source = PYTHON + "print(reply['content'])"
    printed = fail(source, "--stage=1", *flags, command=command)
    failure = printed[printed.index("Step history") : printed.index("Passed")]
    words = shlex.split(failure.partition("To repeat this step:")[2])
    assert words[:5] == ["pinocchio", "capstone", "--step", "history", "--seed"]
    assert words[6:] == [*flags, "--", *command]
    assert dispatch.main(words[1:]) == 1
    assert failure in capsys.readouterr().out


def test_each_run_draws_its_own_seed_and_a_row_names_it(fail):
    rows = [json.loads(fail("1 / 0", "--json", "--step=gate")) for _ in range(2)]
    assert [row["total"] for row in rows] == [1, 1]
    seeds = {re.search(r"gate --seed (\d+)", row["first_failure"])[1] for row in rows}
    assert len(seeds) == 2


def test_passing_the_last_step_alone_is_not_passing_the_course(capsys):
    solution = Path(__file__).parents[2] / "docs/examples/one_file_agent.py"
    words = ["capstone", "--step=saved-summary", sys.executable, str(solution)]
    assert dispatch.main(words) == 0
    assert capsys.readouterr().out.endswith("passed\n\nPassed 1 of 1 step.\n")
