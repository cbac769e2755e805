from harness import call, posix, say

pytestmark = posix


def test_a_failure_goes_back_to_the_model_until_it_passes(bench):
    replies = [say("done"), call("write_file", path="x", content=""), say("mended")]
    check = "echo error: is only a word; cat x"
    bench.talk("go", replies=replies, extras=["verify"], verify=check, yes=True)
    assert "No such file" in bench.requests[1]["messages"][-1]["content"]
    assert bench.answer == "mended" and len(bench.requests) == 3


def test_after_two_retries_the_turn_fails(bench):
    agent = bench.talk(prompt="go", extras=["verify"], verify="echo . >>runs; exit 1")
    assert len(bench.requests) == 3 and (bench.dir / "runs").read_text() == ".\n" * 3
    assert agent.ui.status == 1


def test_the_request_outlives_a_compaction_between_retries(bench):
    check = "seq 9000; false"
    bench.talk("NEVER touch a.py", extras=["verify"], verify=check, budget=1500)
    assert bench.summaries and all("NEVER touch" in str(r) for r in bench.requests)


def test_a_misspelt_check_is_not_the_models_problem(bench):
    bench.talk("go", extras=["verify"], verify="no-such-program")
    assert len(bench.requests) == 1 and "--verify" in bench.shown("error")[0].text


def test_a_check_that_hangs_has_failed(bench, monkeypatch):
    monkeypatch.setattr("v5_sessions.extras.verify.verify.TIMEOUT", 0.02)
    bench.talk("go", extras=["verify"], verify="sleep 30")
    assert "timed out" in bench.sent and bench.shown("error")


def test_its_output_holds_no_key_and_attaches_no_file(bench):
    check = "echo @greet.py $DEEPSEEK_API_KEY; exit 1"
    bench.talk("go", extras=["project", "verify"], verify=check)
    assert "def greet" not in bench.sent and "sk-for" not in bench.sent
