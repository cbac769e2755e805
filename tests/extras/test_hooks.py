import json

import pytest

from harness import call, posix, say

pytestmark = posix
YES = """echo '{"allow": true}'"""
NO = """echo '{"allow": false, "reason": "not today"}'"""


def writes(bench, *hooks, content="", **options):
    replies = [call("write_file", path="x", content=content), say("ok")]
    options = {"yes": True, **options}
    bench.talk("go", replies=replies, extras=["hooks"], hooks=hooks, **options)
    return (bench.dir / "x").exists()


def test_a_hook_gets_the_call_as_data_and_may_use_stderr(bench, monkeypatch):
    monkeypatch.chdir(bench.root)
    content = "$(touch oops) ' \" \n"
    assert writes(bench, f"cat >seen; echo noise >&2; {YES}", content=content)
    assert json.loads((bench.root / "seen").read_text()) == {
        "tool": "write_file",
        "arguments": {"path": str(bench.dir / "x"), "content": content},
        "workspace": str(bench.dir),
    }


def test_any_hook_can_veto_and_nobody_is_asked(bench):
    assert not writes(bench, YES, NO, yes=False)
    assert "not today" in bench.results[0] and not bench.shown("question")


def test_a_hooks_yes_does_not_open_the_gate(bench):
    assert not writes(bench, YES, yes=False) and bench.shown("question")


def test_a_hook_need_not_read_a_large_call(bench):
    assert writes(bench, YES, content="x" * 200_000, budget=100_000)


BROKEN = [f"{YES}; exit 1", "no-such-program", "true", "echo yes", f"{YES}; {YES}"]
BROKEN += ["""echo '{"allow": "true"}'""", """echo '{"allow": 1}'""", "echo []"]


@pytest.mark.parametrize("hook", BROKEN)
def test_a_crash_or_a_garbled_answer_blocks_the_call(bench, hook):
    assert not writes(bench, hook) and "The hook" in bench.notices


def test_a_hook_that_hangs_blocks_the_call(bench, monkeypatch):
    monkeypatch.setattr("v5_sessions.extras.hooks.hooks.TIMEOUT", 0.05)
    assert not writes(bench, f"{YES}; sleep 30") and "took over" in bench.notices
