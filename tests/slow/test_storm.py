"""The storm passes right agents, finds planted bugs, and tells a short story."""

import re
import shlex
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from planted_bugs import BUGS
from test_capstone_programs import STUBBORN, all_ended, eventually

from harness import QUICK_START, hear_ctrl_c, shell
from shared.cli import dispatch, stages
from shared.course.capstone import STORMS, storm
from shared.course.capstone.judge import Judge, chosen
from shared.course.capstone.storm.rules import rule_of
from shared.course.capstone.storm.scenes import SCENES

pytestmark = shell
FIFTH = stages.STAGES[4] / "minimal.py"
FIXTURES = stages.ROOT / "tests/fixtures"
PATIENT, SEED = 60, 1
RIGHT = {
    "fifth": [sys.executable, FIFTH],
    "last": [sys.executable, stages.ROOT / "docs/examples/one_file_agent.py"],
    "careful": [sys.executable, FIXTURES / "run_stage.py", 5],
}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def changed(*pairs):
    source = FIFTH.read_text("utf-8")
    for old, new in pairs:
        assert source.count(old) == 1, f"This no longer fits: {old}"
        source = source.replace(old, new)
    Path("mine.py").write_text(QUICK_START + source, "utf-8")
    return [sys.executable, "mine.py"]


@pytest.mark.parametrize("name", RIGHT)
def test_our_agents_survive_every_scene_in_one_storm(name):
    judge = Judge(list(map(str, RIGHT[name])), PATIENT)
    for scenes in (SCENES, SCENES[::-1]):
        assert storm.weather(judge, SEED, scenes) is None


OTHER_DESIGNS = {
    "it exits after a server's error": (
        'show(f"[The turn has stopped. {error}]")',
        "'HTTP' in str(error) and sys.exit(1)",
    ),
    "it asks about a broken call, and a no ends its turn": (
        "            remember(handle(call))\n",
        "            if 'invalid_json' in str(call) and not is_allowed('', {}):\n"
        "                return\n"
        "            remember(handle(call))\n"
        "            if 'said no' in messages[-1]['content']:\n"
        "                return\n",
    ),
    "it sends a result whole, and recovers by its summary": (
        "shorten(text, MAX_RESULT) or",
        "text or",
    ),
}


@pytest.mark.parametrize("design", OTHER_DESIGNS)
def test_another_sound_design_raises_no_alarm(design):
    judge = Judge(changed(OTHER_DESIGNS[design]), PATIENT)
    assert storm.weather(judge, SEED, SCENES) is None


@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_passes_the_core_steps_and_not_the_default_run(name):
    rule, *pairs = BUGS[name]
    judge = Judge(changed(*pairs), PATIENT, seed=SEED)
    with ThreadPoolExecutor(2) as pool:
        failures = filter(None, pool.map(judge.judge, chosen(5, core=True)))
    assert [(failed.step.name, failed.why) for failed in failures] == []
    wreck = storm.first_wreck(judge, STORMS)
    assert wreck and rule_of(wreck.why).name == rule, wreck


def test_a_failure_is_shrunk_to_the_faults_that_met_and_can_be_repeated(capsys):
    command = changed(
        *BUGS["an id that has ever had a result is taken to have one"][1:]
    )
    words = ["capstone", "--storm", "--seed", "1", "--timeout", "60", "--", *command]
    assert dispatch.main(words) == 1
    told = capsys.readouterr().out
    assert re.findall(r"(?m)^  (\d)\. ", told) == ["1", "2", "3"]
    assert re.search(r"(?s)call_0.*killed.*a provider takes.*Lesson 5", told)
    assert dispatch.main(shlex.split(told.splitlines()[-1])[1:]) == 1
    assert capsys.readouterr().out == told


def test_the_status_is_as_for_the_steps(capsys):
    assert dispatch.main(["capstone", "--storm", "1", "--", *changed()]) == 0
    assert dispatch.main(["capstone", "--storm", "--", "no-such"]) == 1
    assert "no program called" in capsys.readouterr().out
    for words in (["--storm"], ["--storm", "--core", "--", "x"], ["--storm", "0", "x"]):
        assert dispatch.main(["capstone", *words]) == 2


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_ctrl_c_leaves_no_process():
    words = ["capstone", "--storm", "1", "--", sys.executable, "-c", STUBBORN]
    argv = [sys.executable, "-m", "shared", *words]
    with subprocess.Popen(
        argv, stderr=subprocess.PIPE, preexec_fn=hear_ctrl_c
    ) as judge:
        assert eventually(lambda: Path("pids").exists() and Path("pids").read_text())
        judge.send_signal(signal.SIGINT)
        assert judge.communicate(timeout=20)[1] == b""
    assert judge.returncode == 130 and all_ended()
