"""Stage 3: nothing changes without a rule or a person saying so."""

import os

import pytest

from harness import Lifeline, call, calls, ctrl_c, is_error, posix, say, shell
from shared.commands.process import find_shell
from shared.mock.commands import PYTHON

STAGE = 3
POWERSHELL = find_shell()[0] == "PowerShell"
SHOW_VARIABLES = """import os
for name, value in os.environ.items():
    if value.endswith("for-the-tests") or name == "FAVOURITE_WOOD":
        print(name, value, value.upper())
"""


def write(path, content="new\n"):
    return call("write_file", path=path, content=content)


def bash(*commands):
    return calls(*(("bash", {"command": command}) for command in commands))


def test_the_first_rule_that_applies_gives_the_verdict(bench):
    deny, allow = ["bash:rm *", "list_*"], ["bash:rm a", "bash:ls"]
    gate = bench.talk(deny=deny, allow=allow).gate
    bench.given = f"The user's rules were: deny {deny}, and allow {allow}."
    for tool, subject, verdict, why in [
        ("other", "rm a", "ask", "no rule is about this tool"),
        ("bash", "ls", "allow", "the user allowed bash:ls"),
        ("bash", "rm a", "deny", "the first rule that applies is a deny"),
        ("bash", "pwd", "ask", "the command matches no rule's glob"),
        ("list_all", "x", "deny", "a rule's tool is a pattern"),
        ("list_dir", "x", "deny", "the user's rules come before the default ones"),
    ]:
        found = gate.look_up(tool, subject)
        assert found == verdict, (
            f"look_up({tool!r}, {subject!r}) should return the word {verdict!r}, "
            f"because {why}. It returned {found!r}."
        )


@shell
def test_the_shell_runs_in_the_workspace_and_reports_failure(bench):
    before, result = dict(os.environ), bench.use("bash", command="ls")
    assert dict(os.environ) == before, (
        "Running a command changed the agent's own environment. Change only a copy."
    )
    assert "greet.py" in result, f"`ls` should list the workspace. It gave: {result}"
    result = bench.use("bash", command="echo oops; exit 37")
    assert "37" in result and "oops" in result, "Give the status and the output."


@shell
def test_a_command_sees_no_provider_key(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-tests")
    monkeypatch.setenv("PINOCCHIO_API_KEY", "sk-for-the-tests")
    monkeypatch.setenv("FAVOURITE_WOOD", "pine")
    (bench.dir / "show.py").write_text(SHOW_VARIABLES)
    result = bench.use("bash", command=f"{PYTHON} -S show.py")
    assert "sk-for-the-tests" not in result, (
        f"The command printed an API key. There is more than one name:\n{result}"
    )
    assert "pine" in result, "A command still needs the rest of the environment."
    assert "FOR-THE-TESTS" not in result, (
        "A command can disguise a key that it can read. Removing it from the output "
        "is not enough: the command must never be given it."
    )


def test_answering_no_leaves_the_file_alone(bench):
    for answer in ["n", "", "yesterday", "ok", "all wrong"]:
        bench.talk("go", answer, replies=[write("x"), say("ok")])
        assert bench.shown("question"), (
            "Nobody was asked. The gate goes between planning a call and running it, "
            "and a call that no rule covers gets the verdict 'ask'."
        )
        assert not (bench.dir / "x").exists(), (
            f"The user was asked and answered {answer!r}, yet the file was written."
        )
        assert is_error(bench.results[-1]), "Tell the model of the refusal."
        assert len(bench.shown("question")) == 1, "Ask once, and keep the answer."


def test_the_user_sees_the_diff_and_can_approve_it(bench):
    for answer, word in [("y", "stranger"), (" YES ", "friend")]:
        bench.talk("go", answer, replies=[write("greet.py", word), say("ok")])
        assert (bench.dir / "greet.py").read_text() == word, (
            f"{answer!r} means yes, whatever its case and the spaces around it."
        )
        assert any(f"+{word}" in q.preview for q in bench.shown("question")), (
            "The user must see the change before approving it."
        )


def test_reading_needs_no_approval(bench):
    bench.talk("Read greet.py.")
    assert "def greet" in bench.sent, "A rule allows reading, so just run the call."
    assert not bench.shown("question"), "Ask only when the verdict is 'ask'."


def test_one_yes_approves_one_call(bench):
    bench.talk("go", "y", "n", replies=[write("x", "1"), write("x", "2"), say("ok")])
    assert (bench.dir / "x").read_text() == "1", "Only 'a' and 'always' are remembered."


@pytest.mark.parametrize("always", ["a", "Always"])
def test_always_covers_one_tool_on_one_path(bench, always):
    replies = [write("x"), write("./x", "2"), write("other"), say("ok")]
    bench.talk("go", always, "n", replies=replies)
    assert not is_error(bench.results[0]), f"{always!r} is also a yes."
    assert (bench.dir / "x").read_text() == "2", f"After {always!r}, do not ask again."
    assert not (bench.dir / "other").exists(), "'a' for x says nothing of other files."


def test_always_covers_no_other_tool_and_no_other_command(bench):
    edit = call("edit_file", path="x", old="new", new="newer")
    bench.talk("go", "a", "n", replies=[write("x"), edit, say("ok")])
    assert (bench.dir / "x").read_text() == "new\n", "'a' was for write_file alone."
    replies = [bash("echo a"), bash("echo a"), bash("echo b"), say("ok")]
    bench.talk("go", "a", "n", replies=replies)
    assert [q.preview for q in bench.shown("question")] == ["echo a", "echo b"], (
        "Show the very command that would run. 'a' covers that command and no other."
    )


def test_the_question_says_what_it_is_about_and_what_always_covers(bench):
    bench.talk("go", "n", "n", replies=[write("./x"), bash("ls"), say("ok")])
    file, command = bench.shown("question")[0], bench.shown("question")[1]
    assert (file.title, command.title) == ("write_file x", "bash"), (
        f"The titles should be 'write_file x' and 'bash'. They were {file.title!r} and "
        f"{command.title!r}."
    )
    assert "write_file x" in file.always and command.always, (
        "Tell the user what 'always' would cover: pass ui.confirm the title for a "
        "file, and words of your own for a command."
    )


def test_the_words_after_a_no_reach_the_model(bench):
    for answer in ["no, use the Attic", "yes please"]:
        bench.talk("go", answer, replies=[write("x"), say("ok")])
        assert not (bench.dir / "x").exists(), f"{answer!r} is not a clear yes."
        assert answer in bench.results[0], (
            "The model needs the reason, as it was typed."
        )
        assert bench.notices, "Tell the user that this answer was taken as no."
    for answer in ["", "n", "NO"]:
        bench.talk("go", answer, replies=[write("x"), say("ok")])
        assert not bench.notices, f"{answer!r} is a plain no, and needs no notice."


def test_after_a_no_the_rest_of_that_reply_is_not_run(bench):
    work = calls(*(("write_file", {"path": p, "content": ""}) for p in "abc"))
    replies = [work, write("d"), say("ok")]
    bench.talk("go", "n", "y", replies=replies, allow=["write_file:c"])
    assert len(bench.shown("question")) == 2 and not (bench.dir / "c").exists(), (
        "The later calls may count on the refused one, so they should be skipped. "
        "run_all does that if a Refused reaches it, so run must let one through."
    )
    assert [p.name for p in bench.dir.glob("?")] == ["d"], "The next reply starts anew."
    bench.talk("go", "y", "y", replies=[work, say("ok")], allow=["write_file:c"])
    assert (bench.dir / "b").exists(), "After a yes, the later calls should go on."
    (bench.dir / "c").unlink()
    bench.talk(prompt="go", replies=[work, say("ok")], allow=["write_file:c"])
    assert (bench.dir / "c").exists(), "Under -p nobody has said no: see ui.can_ask."


def test_ctrl_c_at_a_question_means_that_nothing_was_run(bench):
    bench.talk("go", ctrl_c, "again", replies=[bash("ls", "pwd"), say("ok")])
    assert bench.shown("error"), "Ctrl-C at a question should end the turn."
    assert bench.results[0] == bench.results[1], (
        "Neither call had begun, so the model should be told the same of both. Set "
        "self.started only once the gate has let a call through."
    )


def test_with_nobody_to_ask_the_answer_is_no(bench):
    bench.talk("y", replies=[write("x"), say("ok")], prompt="go")
    bench.talk("go", replies=[write("x"), say("ok")])
    assert not (bench.dir / "x").exists(), "Neither -p nor the end of input is a yes."


def test_deny_beats_allow_and_yes_however_the_path_is_written(bench):
    paths = ["keep/x", "./keep/x", "a/../keep/x", "KEEP/x", str(bench.dir / "keep/x")]
    for rule in ["write_file:keep/*", "Write_File:./Keep/", f"*:{bench.dir}/keep"]:
        work = calls(*(("write_file", {"path": p, "content": ""}) for p in paths))
        replies = [work, say("ok")]
        bench.talk("go", replies=replies, deny=[rule], allow=["write_file"], yes=True)
        assert not list(bench.dir.rglob("x")), f"--deny {rule} should always win."
    bench.talk("go", "y", replies=[write("x"), say("ok")], deny=["write_file"])
    assert not bench.shown("question"), "A denied call is not put to the user."


def test_an_allow_rule_covers_only_what_it_names(bench):
    replies = [write("a.md"), write("b.md/c.py"), say("ok")]
    bench.talk("go", replies=replies, allow=["write_file:*.md"])
    assert (bench.dir / "a.md").exists(), "A rule allows a.md, so just write it."
    assert not (bench.dir / "b.md").exists(), "The rule *.md does not cover b.md/c.py."


@shell
def test_a_rule_for_paths_allows_no_command(bench):
    replies = [write("a.md"), bash("rm greet.py a.md"), say("ok")]
    bench.talk("go", "n", replies=replies, allow=["*:*.md"])
    assert (bench.dir / "greet.py").exists(), "To allow a command, name bash."
    assert (bench.dir / "a.md").exists(), "A rule's tool is a pattern, and * fits all."


def test_a_file_that_may_not_be_read_is_never_opened(bench, monkeypatch):
    def start_of(path):
        opened.append(path)
        raise OSError("This file should not have been opened.")

    opened = []
    monkeypatch.setattr("shared.files.disk.start_of", start_of)
    for rules in [{"deny": ["read_file:.env"], "yes": True}, {"prompt": "go"}]:
        read, edit = {"path": ".env"}, {"path": ".env", "old": "a", "new": "b"}
        work = calls(("read_file", read), ("edit_file", edit))
        bench.talk("go", replies=[work, say("ok")], **rules)
    bench.talk("go", replies=[write("greet.py"), say("ok")], deny=["write_file"])
    assert not opened, (
        "A file was opened in spite of the rules. Planning an edit opens it, so "
        "before_plan must come first, and approve must raise for any deny."
    )


def test_a_call_that_fails_is_not_blamed_on_the_user(bench):
    replies = [call("list_dir", path="nowhere"), say("ok")]
    bench.talk("go", replies=replies, deny=["read_file"])
    assert "nowhere" in bench.results[0], "The model needs the real error."


def test_a_misspelled_deny_stops_the_first_turn(bench):
    bench.talk("go", "go", deny=["shell"])
    assert not bench.requests and "bash" in bench.shown("error")[1].text, (
        "--deny shell names no tool, so it would stop nothing. Check the rules first."
    )


def test_nobody_is_asked_about_a_call_that_would_fail(bench):
    work = calls(
        ("edit_file", {"path": "greet.py", "old": "absent", "new": "x"}),
        ("write_file", {"path": "../x", "content": ""}),
        ("write_file", {"path": "greet.py/x", "content": ""}),
        ("bash", {"command": " "}),
    )
    bench.talk("go", replies=[work, say("ok")])
    assert not bench.shown("question"), "These calls cannot work, so do not ask."
    assert "old" in bench.results[0], "The model needs the real reason."


def test_a_refused_call_reveals_nothing_of_a_secret(bench):
    (bench.dir / ".ENV").write_text("PIN=4711\n")
    guesses = [call("edit_file", path=".ENV", old=f"PIN={n}", new="") for n in (4, 5)]
    replies = [call("read_file", path=".ENV"), *guesses, say("ok")]
    bench.talk("go", "n", "n", "n", replies=replies)
    assert "4711" not in bench.sent, "Reading a secret needs approval."
    assert ".ENV" in bench.shown("question")[0].preview, (
        "With no preview, show the subject."
    )
    assert bench.results[1] == bench.results[2], (
        "A right guess and a wrong guess must get the same answer."
    )


def test_an_edit_must_pass_the_rules_for_reading_too(bench):
    (bench.dir / ".env").write_text("PIN=4711\n")
    guess = call("edit_file", path=".env", old="PIN=4", new="PIN=4")
    for rules in [{"allow": ["edit_file"]}, {"deny": ["read_file:.env"], "yes": True}]:
        bench.talk("go", replies=[guess, say("ok")], **rules)
        assert is_error(bench.results[-1]), (
            "An edit that succeeds tells the model what is in the file. So edit_file "
            "must pass the rules for read_file as well as its own."
        )


@posix
def test_a_link_does_not_disguise_a_secret(bench):
    (bench.dir / ".env").write_text("PIN=4711\n")
    (bench.dir / "harmless.txt").symlink_to(".env")
    bench.talk("Read harmless.txt.", "n")
    assert "4711" not in bench.sent, "Rules should see where a path leads."


@posix
def test_a_secret_that_is_a_link_is_still_a_secret(bench):
    (bench.dir / "api").mkdir()
    (bench.dir / "dev").write_text("PIN=4711\n")
    (bench.dir / "api/.env").symlink_to("../dev")
    bench.talk("Read api/.env.", "n")
    assert "4711" not in bench.sent, (
        "Rules should also see the name that was asked for."
    )


def test_what_is_written_is_what_was_approved(bench):
    def edit_it_myself():
        (bench.dir / "greet.py").write_text("my own work")
        return "y"

    bench.talk("Replace world with stranger in greet.py.", edit_it_myself)
    assert (bench.dir / "greet.py").read_text() == "my own work", (
        "The file changed while the question was open, and that change was lost."
    )


@shell
def test_a_status_is_not_an_error(bench):
    assert not is_error(bench.use("bash", command="exit 1")), (
        "grep ends with 1 when it finds nothing, and that is an answer."
    )


def test_an_allowed_command_cannot_carry_another(bench):
    tails = ["; touch x", " && touch x", " | touch x", "\ntouch x", " & touch x"]
    tails += [" $(touch x)", " `touch x`", " > x", " > ls.txt", " <(touch x)"]
    for tail in tails:
        replies = [bash("ls" + tail), say("ok")]
        bench.talk("go", "n", replies=replies, allow=["bash:ls*"])
        assert bench.shown("question"), (
            f"The rule allows ls, yet {'ls' + tail!r} ran without a question. A glob "
            "may allow only a command that has nothing joined to it."
        )
    bench.talk("go", replies=[bash("ls greet.py"), say("ok")], allow=["bash:ls*"])
    assert not bench.shown("question"), "A plain ls should still run unasked."
    bench.talk("go", "n", replies=[bash("pwd"), say("ok")], allow=["bash:ls*"])
    assert bench.shown("question"), "A plain command must still match the rule's glob."


def test_a_rule_with_no_glob_allows_every_use(bench):
    bench.talk("go", replies=[bash("echo a; echo b"), say("ok")], allow=["bash"])
    assert not bench.shown("question"), "--allow bash covers every command."
    bench.talk("go", replies=[bash("echo a; ls"), say("ok")], allow=["bash:echo a; ls"])
    assert not bench.shown("question"), (
        "The user allowed this very command, semicolon and all. A command that equals "
        "the glob should run unasked."
    )


def test_a_denied_command_cannot_ride_on_another(bench):
    work = bash("ls; rm greet.py", "echo $(rm  greet.py)", "  RM greet.py; :")
    bench.talk("go", replies=[work, say("ok")], deny=["bash:rm *"], yes=True)
    assert (bench.dir / "greet.py").exists() and all(map(is_error, bench.results)), (
        "Deny if any part of a command matches."
    )


@posix
@shell
def test_a_command_cannot_wait_for_input_or_leave_a_job_behind(bench):
    with Lifeline(bench.dir) as lifeline:
        command = f"{lifeline.hold}; cat; sleep 30 & echo hi"
        assert bench.use("bash", command=command) == "hi\n", (
            "A command gets no input, and its result is what it printed."
        )
        assert lifeline.dropped(), "A background job outlived its command."


@posix
@shell
def test_a_flood_of_output_keeps_both_ends(bench):
    result = bench.use("bash", command="seq 1 200000")
    assert result.startswith("1\n2\n") and result.endswith("\n200000\n"), (
        "Errors come at either end of a long output, so keep both."
    )
    assert len(result) < 20_000 and "left out" in result, "Say that there is a gap."


@pytest.mark.skipif(POWERSHELL, reason="under PowerShell, every chain asks")
def test_a_chain_is_allowed_when_each_of_its_parts_is(bench):
    allow = ["bash:echo *", "bash:sort"]
    chain = call("bash", command="echo a 2>&1 && echo b | sort")
    bench.talk("go", "n", replies=[chain, say("ok")], allow=allow)
    assert not bench.shown("question"), "A rule allows each part, so nobody is asked."
