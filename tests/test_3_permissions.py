"""Stage 3: nothing changes without a rule or a person saying so."""

import pytest

from harness import Lifeline, call, calls, posix, say

STAGE = 3


def write(path, content="new\n"):
    return call("write_file", path=path, content=content)


def bash(*commands):
    return calls(*(("bash", {"command": command}) for command in commands))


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
        assert bench.results[-1].startswith("error:"), "Tell the model of the refusal."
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
    assert bench.results[0] == "Wrote x.", f"The answer {always!r} is also a yes."
    assert (bench.dir / "x").read_text() == "2", f"After {always!r}, do not ask again."
    assert not (bench.dir / "other").exists(), "'a' for x says nothing of other files."


def test_with_nobody_to_ask_the_answer_is_no(bench):
    bench.talk("y", replies=[write("x"), say("ok")], prompt="go")
    bench.talk("go", replies=[write("x"), say("ok")])
    assert not (bench.dir / "x").exists(), "Neither -p nor the end of input is a yes."


def test_deny_beats_allow_and_yes_however_the_path_is_spelt(bench):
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
    assert (bench.dir / "a.md").exists() and not (bench.dir / "b.md").exists()


def test_nobody_is_asked_about_a_call_that_would_fail(bench):
    work = calls(
        ("edit_file", {"path": "greet.py", "old": "absent", "new": "x"}),
        ("write_file", {"path": "../x", "content": ""}),
        ("write_file", {"path": "greet.py/x", "content": ""}),
        ("bash", {"command": " "}),
    )
    bench.talk("go", replies=[work, say("ok")])
    assert not bench.shown("question"), "These calls cannot work, so do not ask."
    assert "not in the file" in bench.results[0], "The model needs the real reason."


def test_a_refused_call_reveals_nothing_of_a_secret(bench):
    (bench.dir / ".ENV").write_text("PIN=4711\n")
    guesses = [{"path": ".ENV", "old": f"PIN={n}", "new": ""} for n in (4, 5)]
    work = calls(("read_file", {"path": ".ENV"}), *(("edit_file", g) for g in guesses))
    bench.talk("go", "n", "n", replies=[work, say("ok")])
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
        assert bench.results[-1].startswith("error:"), (
            "An edit that succeeds tells the model what is in the file. So edit_file "
            "must pass the rules for read_file as well as its own."
        )


@posix
def test_a_link_does_not_disguise_a_secret(bench):
    (bench.dir / ".env").write_text("PIN=4711\n")
    (bench.dir / "harmless.txt").symlink_to(".env")
    bench.talk("Read harmless.txt.", "n")
    assert "4711" not in bench.sent, "Rules should see where a path leads."


def test_what_is_written_is_what_was_approved(bench):
    def edit_it_myself():
        (bench.dir / "greet.py").write_text("my own work")
        return "y"

    bench.talk("Replace world with stranger in greet.py.", edit_it_myself)
    assert (bench.dir / "greet.py").read_text() == "my own work", (
        "The file changed while the question was open, and that change was lost."
    )


def test_the_shell_runs_in_the_workspace_and_reports_failure(bench):
    assert "greet.py" in bench.use("bash", command="ls"), "Offer the shell tool."
    result = bench.use("bash", command="echo oops; exit 3")
    assert result.startswith("error:") and "3" in result and "oops" in result


def test_an_allowed_command_cannot_carry_another(bench):
    tails = ["; touch x", " && touch x", " | touch x", "\ntouch x", " & touch x"]
    tails += [" $(touch x)", " `touch x`", " > x", " > ls.txt", " <(touch x)"]
    for tail in tails:
        replies = [bash("ls" + tail), say("ok")]
        bench.talk("go", "n", replies=replies, allow=["bash:ls*"])
        assert bench.shown("question"), (
            f"The rule allows ls, yet {'ls' + tail!r} ran without a question."
        )
    bench.talk("go", replies=[bash("ls greet.py"), say("ok")], allow=["bash:ls*"])
    assert not bench.shown("question"), "A plain ls should still run unasked."


def test_a_denied_command_cannot_ride_on_another(bench):
    work = bash("ls; rm greet.py", "echo $(rm  greet.py)", "  rm greet.py")
    bench.talk("go", replies=[work, say("ok")], deny=["bash:rm *"], yes=True)
    assert (bench.dir / "greet.py").exists(), "Deny if any part of a command matches."


@posix
def test_a_command_sees_no_provider_key(bench, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-the-tests")
    monkeypatch.setenv("PINOCCHIO_API_KEY", "sk-for-the-tests")
    monkeypatch.setenv("FAVOURITE_WOOD", "pine")
    result = bench.use("bash", command="env | grep -E 'for-the-tests$|^FAVOURITE'")
    assert "sk-for-the-tests" not in result, "The command printed an API key."
    assert "pine" in result, "A command still needs the rest of the environment."


@posix
def test_a_command_cannot_wait_for_input_or_leave_a_job_behind(bench):
    with Lifeline(bench.dir) as lifeline:
        command = f"{lifeline.hold}; cat; sleep 30 & echo hi"
        assert bench.use("bash", command=command) == "hi\n"
        assert lifeline.dropped(), "A background job outlived its command."


@posix
def test_a_flood_of_output_keeps_both_ends(bench):
    result = bench.use("bash", command="seq 1 200000")
    assert result.startswith("1\n2\n") and result.endswith("\n200000\n")
    assert len(result) < 20_000 and "left out" in result, "Say that there is a gap."
