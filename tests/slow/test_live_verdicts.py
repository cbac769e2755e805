"""The book's Check and `pinocchio capstone` judge the same agents, step by step."""

import re
import sys

import pytest
from varied_agents import BEYOND, RIGHT, SLIPS

from shared.cli import stages
from shared.course.capstone.judge import Judge, chosen

pytest_plugins = ["live_fixtures"]
ANSWERS = [stage / "minimal.py" for stage in stages.STAGES]
ANSWERS.append(stages.ROOT / "docs/examples/one_file_agent.py")
NEED_A_PROCESS = {"shell", "isolation", "kill"}
LEFT = "needs a terminal"
STALL = 4  # seconds. A slip may stall a step, and the terminal then waits that long.


@pytest.fixture
def judged(reader, tmp_path):
    """The page's report, and the steps that it and the terminal each fail."""

    def judged(stage, *changes, timeout=30):
        text = ANSWERS[stage - 1].read_text("utf-8")
        for old, new in changes:
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        bench = reader.own(stage).write(text)
        report = bench.check()
        page = dict(re.findall(rf"(?m)^  (\S+) +(passed|FAILED|{LEFT})$", report))
        steps = chosen(stage, core=stage < 6)
        assert list(page) == [step.name for step in steps], report
        (tmp_path / "mine.py").write_text(text, "utf-8")
        judge = Judge([sys.executable, "mine.py"], timeout, tmp_path)
        is_judged = set(page.values()) != {LEFT}
        for step in steps:
            if page[step.name] == LEFT and is_judged:
                assert step.name in NEED_A_PROCESS, report
                continue
            failed = judge.judge(step)
            assert bool(failed) == (page[step.name] == "FAILED"), (step.name, report)
        is_green = bench.part("report").locator("div:first-child .as-green").count()
        assert bool(is_green) == (set(page.values()) == {"passed"})
        return report, [name for name in page if page[name] == "FAILED"]

    return judged


@pytest.mark.parametrize("name", RIGHT)
def test_a_style_fails_no_step_in_either(judged, name):
    report, failed = judged(*RIGHT[name])
    assert report.startswith("Passed") and not failed, report


@pytest.mark.parametrize("name", SLIPS)
def test_a_slip_fails_the_same_steps_in_both(judged, name):
    step, *agent = SLIPS[name]
    report, failed = judged(*agent, timeout=STALL)
    assert failed[:1] == [step], report


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("def f(a: Optional[str]): pass", "Optional has not been imported"),
        ("class A:\n def f(self) -> A: pass", "A has not been imported"),
        ('a = f"{os.environ["HOME"]}"', "the other kind of quotes"),
        ("a = f\"{'\\n'.join([])}\"", "a backslash"),
        ("type Reply = dict", "only supported in Python 3.12"),
    ],
)
def test_code_that_only_a_newer_python_runs_gets_no_verdict(reader, code, words):
    text = ANSWERS[0].read_text("utf-8").replace("PROMPT = ", f"{code}\nPROMPT = ")
    report = reader.own(1).write(text).check()
    assert re.match(f"There is no verdict, because .* line 1[78].*{words}", report), (
        report
    )


@pytest.mark.parametrize("name", BEYOND)
def test_what_the_page_cannot_run_gets_no_verdict(judged, name):
    words, *agent = BEYOND[name]
    report, _ = judged(*agent)
    assert re.match(f"There is no verdict, because .*{words}", report), report
