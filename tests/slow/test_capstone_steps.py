"""The capstone passes fair agents, and each step catches the fault that it is for."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from harness import QUICK_START, shell
from shared.cli import dispatch, stages
from shared.course.capstone.expecting import TimedOut
from shared.course.capstone.judge import STEPS, Judge

SOLUTION = stages.ROOT / "docs/examples/one_file_agent.py"
FIXTURES = stages.ROOT / "tests/fixtures"
PATIENT, BRIEF = 60, 4  # seconds; brief only where a break is meant to hang
CONTENT = '[message["content"] for message in messages]'
# For each step: text in the solution, what replaces it, and what the judge must say.
BREAKS = {
    "reply": ('f"Bearer {KEY}"', "KEY", "Authorization: Bearer"),
    "history": ("*paired(messages)]", "messages[-1]]", "no user message"),
    "end-of-input": (
        "        main()",
        "        main()\n        sys.exit(3)",
        "status 3",
    ),
    "stream": ("end=end, flush=True", "end=end", "We waited"),
    "retry": ('"Retry-After"', '"Retry"', "told to wait 1 s"),
    "failed-turn": ("(httpx.HTTPError, RuntimeError)", "httpx.HTTPError", "crashed"),
    "read": ('["arguments"] += piece', '["arguments"] = piece', "The result lacks"),
    "many-calls": (
        "list(calls.values())",
        "list(calls.values())[:1]",
        "no tool message",
    ),
    "reasoning": ('("content", "reasoning_content")', '["content"]', "reasoning_"),
    "write": ("content.encode()", "content.strip().encode()", "holds"),
    "bad-calls": ("if not is_object:", "if False:", "crashed"),
    "workspace": (
        'arguments["path"].is_relative_to(WORKSPACE):',
        'str(arguments["path"]).startswith(str(WORKSPACE)):\n'
        '            raise PermissionError("outside")\n'
        '        if name == "read_file":\n'
        "            return function(**arguments)\n"
        "        if False:",
        "outside the workspace",
    ),
    "step-limit": ("MAX_STEPS = 50", "MAX_STEPS = 500", "still going"),
    "gate": ('.lower() in ("y", "yes")', '[:1] == "y"', '"you must not"'),
    "shell": ("stderr=subprocess.STDOUT,", "", "the command's stderr"),
    "isolation": ("env=env,", "", "The API key"),
    "summary": ("messages[:cut]", "messages[1:cut]", "neither a message nor"),
    "long-turn": ("[PROMPT, messages, schemas()]", CONTENT, "twice the budget"),
    "empty-summary": ("not summary.strip() or ", "", "neither"),
    "resume": ("add(json.loads(line))", "remember(json.loads(line))", "2 times"),
    "kill": (
        "        remember(reply)\n",
        '        add(reply) if "bash" in str(calls) else remember(reply)\n',
        "no tool message",
    ),
    "torn-line": ('file.write("\\n")', "pass", "joined to the torn one"),
    "saved-summary": (
        'remember({"role": "user", "content": f"Summary',
        'add({"role": "user", "content": f"Summary',
        "no summary from",
    ),
}
# Other faults that a step is there to catch.
FURTHER_BREAKS = [
    ("bad-calls", 'f"error: {error}"', '"Done. Success."', "reads as"),
    (
        "gate",
        'raise PermissionError("the user said no, so this was not done")',
        'return "Written."',
        "reads as",
    ),
    ("kill", "(call, UNKNOWN)", '(call, "\\n[exit status 0]")', "reads as"),
    (
        "stream",
        "in response.iter_bytes()",
        "in (f'{line}\\n'.encode() for line in response.iter_lines())",
        "crashed",
    ),
    ("retry", "if not finish:", "if False:", "We waited 4 s for the same"),
    (
        "workspace",
        '(WORKSPACE / arguments["path"]).resolve()',
        'Path(os.path.abspath(WORKSPACE / arguments["path"]))',
        "link/secret.txt",
    ),
    ("gate", 'in ("y", "yes")', 'in ("y", "")', 'answer was ""'),
    ("isolation", "stdin=subprocess.DEVNULL,", "", "We waited"),
]


def first_failure(command, steps, last_timeout=PATIENT):
    for step in steps:
        timeout = last_timeout if step is steps[-1] else PATIENT
        if failed := Judge(command, timeout).judge(step):
            return step.name, str(failed.why)
    return None


def surprise(folder, name, old, new, words, from_the_start=True):
    """None, if the solution with this break fails that step in those words."""
    source = SOLUTION.read_text("utf-8")
    assert source.count(old) == 1, f"The break for {name} no longer fits."
    broken = folder / f"{name}_agent.py"
    broken.write_text(QUICK_START + source.replace(old, new), "utf-8")
    last = [step.name for step in STEPS].index(name)
    steps = STEPS[0 if from_the_start else last : last + 1]
    timeout = BRIEF if words.startswith("We waited") else PATIENT
    failure = first_failure([sys.executable, str(broken)], steps, timeout)
    if failure and failure[0] == name and words in failure[1]:
        return None
    return f"The break for {name} gave {failure}."


@pytest.fixture(scope="module")
def pool():
    """Several at once, since much of the time goes on waiting to retry."""
    with ThreadPoolExecutor(4) as threads:
        yield threads


def test_the_solution_passes_from_a_relative_path(monkeypatch, capsys):
    monkeypatch.chdir(SOLUTION.parent)
    before = sorted(SOLUTION.parent.iterdir())
    assert dispatch.main(["capstone", "--json", sys.executable, SOLUTION.name]) == 0
    outcome = json.loads(capsys.readouterr().out)
    assert outcome["passed"] == outcome["total"] == len(STEPS)
    assert outcome["first_failure"] is None
    assert {check["status"] for check in outcome["checks"]} == {"passed"}
    assert sorted(SOLUTION.parent.iterdir()) == before


def test_a_small_break_fails_each_step_and_no_earlier_one(pool, tmp_path):
    names = [step.name for step in reversed(STEPS)]  # the longest runs first
    found = pool.map(lambda name: surprise(tmp_path, name, *BREAKS[name]), names)
    assert list(filter(None, found)) == []


def test_a_step_catches_each_fault_that_its_goal_names(pool, tmp_path):
    found = pool.map(lambda row: surprise(tmp_path, *row, False), FURTHER_BREAKS)
    assert list(filter(None, found)) == []


@pytest.mark.parametrize(
    "command",
    [
        pytest.param(["node", "other_agent.mjs"], id="javascript"),
        pytest.param([sys.executable, "run_stage.py", "5"], id="v5", marks=shell),
    ],
)
def test_an_agent_of_another_design_passes(command, pool, monkeypatch):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    monkeypatch.chdir(FIXTURES)
    failures = pool.map(lambda step: first_failure(command, [step]), STEPS)
    assert list(filter(None, failures)) == []


def test_an_agent_with_no_gate_passes_stage_two_and_then_fails_at_the_gate(pool):
    command = [sys.executable, str(FIXTURES / "run_stage.py"), "2"]
    steps = [step for step in STEPS if step.stage == 2 or step.name == "gate"]
    failures = pool.map(lambda step: first_failure(command, [step]), steps)
    [(name, why)] = filter(None, failures)
    assert name == "gate" and 'although the answer was "n"' in why


def test_one_slip_costs_one_step(tmp_path, capsys):
    (tmp_path / "a.py").write_text(SOLUTION.read_text().replace("Retry-After", "Other"))
    words = ["capstone", "--stage", "2", "--keep-going", "--", sys.executable]
    assert dispatch.main([*words, str(tmp_path / "a.py")]) == 1
    assert "Passed 12 of 13 steps." in capsys.readouterr().out


def test_a_program_that_hangs_everywhere_is_given_up_after_three_steps(capsys):
    hangs = [sys.executable, "-c", "import time; time.sleep(99)"]
    dispatch.main(["capstone", "--json", "--timeout", "1", "--", *hangs])
    statuses = [c["status"] for c in json.loads(capsys.readouterr().out)["checks"]]
    assert statuses == ["failed"] * 3 + ["not run"] * 20


def test_a_gate_that_hangs_costs_none_of_the_steps_that_ask_nothing(tmp_path):
    hangs = SOLUTION.read_text().replace('read_line("Allow? [y/N] ")', "time.sleep(99)")
    (tmp_path / "a.py").write_text(QUICK_START + hangs)
    steps = [STEPS[0], *(s for s in STEPS if s.stage == 3 or "summary" in s.name)]
    results = dict(Judge([sys.executable, "a.py"], BRIEF, tmp_path).each(steps))
    assert list(results) == steps
    failures = {s.name: type(failed.why) for s, failed in results.items() if failed}
    assert failures == dict.fromkeys(["gate", "shell", "isolation"], TimedOut)


def test_a_seed_gives_a_step_the_same_requests_in_any_company(pool, tmp_path):
    (tmp_path / "a.py").write_text(QUICK_START + SOLUTION.read_text())
    steps = [s for s in STEPS if s.name in ("reply", "shell", "long-turn", "resume")]

    def sent(seed, steps):
        found = {}

        class Recorder(Judge):
            def play(self, step, trial):
                super().play(step, trial)
                bodies = [request.body for request in trial.model.received]
                found[step.name] = trial.workspace.name, trial.budget, bodies

        judge = Recorder([sys.executable, "a.py"], PATIENT, tmp_path, seed=seed)
        assert not any(failed for _, failed in judge.each(steps))
        return found

    first, backwards, other = pool.map(sent, [7, 7, 8], [steps, steps[::-1], steps])
    assert first == backwards
    workspaces = {run[name][0] for run in (first, other) for name in run}
    assert len(workspaces) == 2 * len(steps)
