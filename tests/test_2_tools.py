"""Stage 2: the model asks, we run, and whatever happens goes back as a result."""

import os

import pytest

from harness import call, calls, ctrl_c, is_error, posix, say, stream, system
from shared.cli import stages
from shared.files import disk

STAGE = 2
NO_RESULT = "Ctrl-C left a call with no result. results.py can fill that in."


def test_the_model_is_told_which_tools_exist(bench):
    bench.talk("hello")
    offered = (bench.last_request or {}).get("tools", [])
    names = {tool["function"]["name"] for tool in offered}
    assert names >= {"list_dir", "read_file", "write_file", "edit_file"}, (
        "A model can call only the tools whose schemas come with the request."
    )


def test_a_result_goes_back_to_the_model_in_the_same_turn(bench):
    bench.refused = "The history needs the reply first, then a result for each call."
    bench.talk("Read greet.py.")
    assert not bench.shown("question"), (
        "The user was asked about reading a file. A default rule allows that, so ask "
        "only when the verdict is 'ask'."
    )
    for result in bench.shown("result"):
        assert not is_error(str(result.text)), (
            f"Reading greet.py should work. Its result was: {result.text}"
        )
    assert "def greet" in bench.sent, (
        "The model asked for read_file, and was not sent the result. The history "
        "needs the reply first, then a result for each call. Then ask again."
    )
    assert len(bench.requests) == 2, "A reply without tool calls ends the turn."
    assert not bench.shown("error"), "A turn that ends with an answer has not failed."


def test_several_calls_are_run_in_order(bench):
    both = calls(
        ("write_file", {"path": "docs/new.md", "content": "hi\n"}),
        ("read_file", {"path": "docs/new.md"}),
    )
    bench.talk("go", replies=[both, call("list_dir"), say("ok")], yes=True)
    assert not bench.shown("question"), "With --yes, nobody should be asked."
    assert bench.results[1:2] == ["hi\n"], "Run every call of a reply, in order."
    assert "docs/" in bench.results[-1], "Keep going for as long as the model calls."


def test_a_call_is_run_once(bench):
    result = bench.use("edit_file", path="greet.py", old="world", new="world peace")
    text = (bench.dir / "greet.py").read_text()
    assert text.count("peace") == 1, f"One call is one edit. Its result was: {result}"


def test_each_call_and_result_is_shown(bench):
    bench.use("list_dir")
    shown = [e["type"] for e in bench.events if e["type"] in ("call", "result")]
    assert shown == ["call", "result"], (
        "The user should see the work: ui.show_call before a call runs and "
        f"ui.show_result after it, once each. They saw {shown}."
    )


def test_a_change_is_shown_even_when_nobody_is_asked(bench):
    bench.use("edit_file", path="greet.py", old="world", new="stranger")
    assert len(bench.shown("change")) == 1, (
        "The user should see what an edit does. Pass the action's preview to "
        "ui.show_change, once."
    )


def test_a_turn_stops_at_the_step_cap(bench):
    bench.talk("go", replies=[call("list_dir") for _ in range(9)], max_steps=3)
    assert len(bench.requests) == 3, "With max_steps=3, ask the model three times."
    assert bench.shown("error"), "At the cap, raise a StepCap, so that the user knows."
    replies = [call("list_dir"), call("list_dir"), say("ok")] * 2
    bench.talk("go", "again", replies=replies, max_steps=3)
    assert not bench.shown("error"), (
        "With max_steps=3, an answer to the third request is in time. Each turn counts "
        "its own steps."
    )


def test_a_call_that_fails_is_still_answered(bench):
    bad = calls(
        ("read_file", {"path": "missing.txt"}),
        ("no_such_tool", {}),
        ("read_file", {}),
        ("read_file", {"path": 3}),
        ("read_file", {"path": "greet.py", "offset": True}),
        ("read_file", {"path": "greet.py", "offset": -1}),
        ("read_file", {"path": "greet.py", "colour": "red"}),
        ("read_file", {"path": "a\0b"}),
        ("read_file", "[1]"),
        ("read_file", '{"path": "a'),
        ("write_file", {"path": "x", "content": "\ud800"}),
    )
    bench.refused = "A call that fails needs a result too."
    bench.talk("go", replies=[bad, say("ok")])
    assert list(map(is_error, bench.results)) == [True] * 11, (
        "Each bad call needs a result that starts with 'error', as error_result's do."
    )
    assert "missing.txt" in bench.results[0], "The result should say what went wrong."


def test_after_ctrl_c_every_call_still_has_a_result(bench, monkeypatch):
    monkeypatch.setattr(disk, "start_of", ctrl_c)
    work = calls(
        ("list_dir", {}), ("read_file", {"path": "greet.py"}), ("list_dir", {})
    )
    bench.refused = NO_RESULT
    bench.talk("go", "again", replies=[work, say("ok")])
    assert bench.shown("error"), (
        "Ctrl-C during a call should end the turn. `except Exception` lets it through, "
        "and a bare `except` does not. If you catch it, raise it again."
    )
    assert len(bench.results) == 3, "Three calls need three results."
    assert "greet.py" in bench.results[0], (
        "The first result was lost. Remember each one as soon as you have it."
    )


def test_after_ctrl_c_the_model_learns_which_calls_never_began(bench, monkeypatch):
    monkeypatch.setattr(disk, "start_of", ctrl_c)
    work = calls(("read_file", {"path": "greet.py"}), ("list_dir", {}))
    bench.talk("go", "again", replies=[work, say("ok")])
    begun, waiting = bench.results[0], bench.results[1]
    assert begun != waiting and begun != bench.text_of("results", "NOT_RUN"), (
        "Ctrl-C came during the first call, which may have had an effect, and before "
        "the second, which had none. The model must be able to tell: see cancelled() "
        f"in results.py. It was sent:\n{begun}\n{waiting}"
    )


def test_ctrl_c_between_two_calls_leaves_neither_without_a_result(bench):
    def stop_at_the_first_result(agent):
        agent.ui.show_result = ctrl_c

    bench.refused = NO_RESULT
    replies = [calls(("list_dir", {}), ("list_dir", {})), say("ok")]
    bench.talk("go", "again", replies=replies, adapt=stop_at_the_first_result)
    assert len(bench.results) == 2, "Two calls need two results."


def with_tool(bench, run):
    """Gives the agent one more tool, named `own`."""
    tools = stages.load(bench.folder, "tools")
    own = tools.Tool("own", "", {"type": "object"}, lambda: tools.Action(run))
    return {"adapt": lambda agent: agent.tools.tools.append(own), "yes": True}


def test_no_result_is_longer_than_the_limit_or_empty(bench):
    def fail():
        raise ValueError("x" * 50_000)

    for run in (lambda: "x" * 20_001, fail):
        bench.talk("go", replies=[call("own"), say("ok")], **with_tool(bench, run))
        assert len(bench.results[0]) < 20_300 and bench.results[0][-1] != "x", (
            "A result is sent again with every later request, so a long one must be "
            "cut, even if it is an error. results.py has a function for that."
        )
    bench.talk("go", replies=[call("own"), say("ok")], **with_tool(bench, lambda: ""))
    assert bench.results[0], "Some servers refuse an empty result."


def test_an_error_names_a_file_as_the_model_would(bench):
    (bench.dir / "src").mkdir()
    for tool in ["read_file", "list_dir"]:
        result = bench.use(tool, path="src/gone")
        assert (
            "src/gone" in result.replace("\\", "/") and bench.root.name not in result
        ), (
            "An error should name a file from the top of the workspace, as "
            f"error_result(error, workspace) does. The model was sent: {result}"
        )


def test_a_model_that_repeats_itself_is_told(bench):
    good = [call("read_file", path="greet.py") for _ in range(3)]
    bad = [call("read_file", path="missing") for _ in range(2)]
    replies = [*good, *bad, say("ok"), call("read_file", path="greet.py"), say("ok")]
    bench.talk("go", "again", replies=replies)
    read, failed = bench.results[0], bench.results[3]
    assert bench.results[1] == read, (
        "A second look at a file is fair, so its result should be like the first."
    )
    assert bench.results[2] != read, (
        "The model repeated a call, and was not told. Give for_model the history, "
        "and send the message that it returns."
    )
    assert bench.results[4] != failed, (
        "The model repeated a call that had failed, and was not told. for_model knows "
        "an error by its type, so give it just what error_result returned."
    )
    assert bench.results[5] == read, (
        "The model was warned about a call from an earlier turn. Give for_model the "
        "whole history, in which it finds where this turn began."
    )


def test_a_call_cut_off_by_the_length_limit_is_not_run(bench):
    whole = ("write_file", {"path": "whole", "content": "x"})
    cut = ("write_file", '{"path": "half", "content": "x')
    bench.talk("go", replies=[stream(calls(whole, cut), "length"), say("ok")], yes=True)
    assert (bench.dir / "whole").exists(), "The whole call should still be run."
    assert not (bench.dir / "half").exists(), "Half a call must not be run."


def test_no_path_leaves_the_workspace(bench):
    sibling = bench.root / "project-secrets"
    sibling.mkdir()
    for path in ["../x", "a/../../x", str(bench.root / "x"), "../project-secrets/x"]:
        result = bench.use("write_file", path=path, content="escaped")
        assert is_error(result) and not list(bench.root.rglob("x")), (
            f"{path} is outside the workspace, and was not refused. Work out where a "
            "path really leads, and compare whole folder names, not letters."
        )
    assert "def greet" in bench.use("read_file", path="../project/greet.py"), (
        "../project/greet.py leads back inside, so it should be allowed."
    )


def test_a_path_in_the_home_folder_is_outside_too(bench):
    for path in ["~/bin/x", "$HOME/x", "%USERPROFILE%/x", "~nobody-at-all/x", "$TMP/x"]:
        result = bench.use("write_file", path=path, content="")
        assert is_error(result), (
            f"{path} was taken for a folder in the workspace. Keep the call to "
            "with_home, which reads it as a shell would."
        )
    bench.use("write_file", path="~$draft.txt", content="")
    assert (bench.dir / "~$draft.txt").exists(), "~$draft.txt is an ordinary name."


@posix
def test_a_link_does_not_lead_out_either(bench):
    (bench.dir / "link").symlink_to(bench.root)
    bench.use("write_file", path="link/x", content="escaped")
    assert not (bench.root / "x").exists(), "Follow links before you judge a path."
    (bench.dir / "twin").symlink_to("greet.py")
    bench.use("write_file", path="twin", content="new")
    assert (bench.dir / "greet.py").read_text() == "new", (
        "A link that stays inside is allowed, and the tool needs the file that it "
        "leads to. Return the same path that you checked."
    )


EDITS = [
    (b"a\r\nb\r\nc\n", "a\nb", "a\nB", b"a\r\nB\r\nc\n"),
    (b"a\r\nb\r\n", "\nb", "\nx\nb", b"a\r\nx\r\nb\r\n"),
    (b"a\rb\r", "a\nb", "b\na", b"b\ra\r"),
    (b"\xef\xbb\xbfx=1", "x=1", "x=2", b"\xef\xbb\xbfx=2"),
    (b"caf\xe9 x=1", "x=1", r"x=\1", b"caf\xe9 x=\\1"),
]


def test_an_edit_changes_no_byte_outside_its_match(bench):
    for before, old, new, after in EDITS:
        (bench.dir / "f").write_bytes(before)
        bench.use("edit_file", path="f", old=old, new=new)
        assert (bench.dir / "f").read_bytes() == after, f"{before} should be {after}."


def test_lines_that_did_not_change_keep_their_ends(bench):
    (bench.dir / "f").write_bytes(b'a,"x\ny"\r\nb,2\r\n')
    bench.use("edit_file", path="f", old='"x\ny"\nb,2', new='"x\ny"\nb,3')
    assert (bench.dir / "f").read_bytes() == b'a,"x\ny"\r\nb,3\r\n', (
        "An edit changed the end of a line whose text it did not change."
    )
    (bench.dir / "f").write_bytes(b"\xef\xbb\xbfa\r\n")
    bench.use("write_file", path="f", content="a\nb\n")
    assert (bench.dir / "f").read_bytes() == b"\xef\xbb\xbfa\r\nb\r\n", (
        "A file that is replaced should keep its BOM and its kind of line end."
    )


def test_an_edit_that_is_not_certain_is_refused(bench):
    (bench.dir / "f").write_bytes(b"aaa b caf\xe9")
    for old, new in [("aa", "x"), ("z", "x"), ("", "x"), ("b", "\xe9")]:
        result = bench.use("edit_file", path="f", old=old, new=new)
        assert is_error(result), f"{old!r} to {new!r} should be refused."
    assert (bench.dir / "f").read_bytes() == b"aaa b caf\xe9", "The file was changed."


@posix
def test_a_write_respects_the_mode(bench):
    path = bench.dir / "greet.py"
    path.chmod(0o755)
    bench.use("edit_file", path="greet.py", old="world", new="stranger")
    assert path.stat().st_mode & 0o777 == 0o755, "The file is no longer executable."
    path.chmod(0o444)
    bench.use("write_file", path="greet.py", content="")
    assert "stranger" in path.read_text(), "A read-only file was replaced."


def test_a_write_that_fails_leaves_the_old_file(bench, monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    assert "No space" in bench.use("write_file", path="greet.py", content=""), (
        "Running an action can fail too, and the model needs that error as its result."
    )
    assert "world" in (bench.dir / "greet.py").read_text(), "The old bytes are gone."
    assert not list(bench.dir.glob("*.tmp")), "A temporary file was left behind."


def test_a_file_reads_the_same_however_it_was_saved(bench):
    (bench.dir / "f").write_bytes("\ufeffa\r\nb\u2028c\r\nd".encode())
    assert bench.use("read_file", path="f") == "a\nb\u2028c\nd", (
        "The model should get a file's text with no BOM, and with plain line ends."
    )
    assert bench.use("read_file", path="f", offset=3) == "d", "U+2028 ends no line."


def test_a_long_file_comes_in_pages(bench):
    (bench.dir / "f").write_text("".join(f"{n:099}\n" for n in range(1, 301)))
    first = bench.use("read_file", path="f")
    shown = first.count("\n")
    assert len(first) <= 20_000 and str(shown + 1) in first.split("\n")[-1], (
        "A result is capped, and says how to get the rest."
    )
    second = bench.use("read_file", path="f", offset=shown + 1)
    assert second.startswith(f"{shown + 1:099}"), "A page should begin at its offset."


@posix
@system
def test_odd_files_get_a_short_answer(bench):
    os.mkfifo(bench.dir / "fifo")
    (bench.dir / "binary").write_bytes(b"\x89PNG\0\0")
    (bench.dir / "line").write_text("x" * 2_000_000)
    with (bench.dir / "huge").open("wb") as file:
        file.write(b"log\n" * 3000)
        file.truncate(1_000_000_000)  # sparse: it takes no room
    for name in ["fifo", "binary"]:
        result = bench.use("read_file", path=name)
        assert is_error(result), f"A {name} is not text, so refuse it."
    for name, start in [("line", "xxx"), ("huge", "log")]:
        result = bench.use("read_file", path=name)
        assert result.startswith(start) and result.rstrip().endswith("]"), (
            f"For a very large file, give its start and a note. Got: {result[:80]}"
        )
        assert len(result) <= 20_000, "No result may be over 20,000 characters."


@pytest.mark.limit
def test_it_writes_without_asking_yet(bench):
    bench.talk("Replace world with stranger in greet.py.")
    assert "stranger" in (bench.dir / "greet.py").read_text(), "Carry out the edit."
    assert not bench.shown("question"), "Asking is the next stage's idea."
