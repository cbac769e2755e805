"""The error for a missing file offers the nearest name that is there."""

import pytest

from harness import call, posix, say

REPORT = "\u9879\u76eeAPI\u6587\u6863.md"
SPACED = "\u9879\u76ee API \u6587\u6863.md"


def make(bench, name):
    (bench.dir / name).parent.mkdir(parents=True, exist_ok=True)
    (bench.dir / name).write_text("x")


@pytest.mark.parametrize(
    "real, typed",
    [
        (REPORT, SPACED),
        ("my_plan.txt", "my plan.txt"),
        ("config.yaml", "config.yml"),
        ("CHANGES.rst", "changes"),
        ("src/app/main.py", "main.py"),
        ("source/main.py", "src/mian.py"),
        (".gitignore", ".gitignor"),
    ],
)
def test_the_nearest_name_is_offered_whatever_the_difference(bench, real, typed):
    make(bench, real)
    assert real in bench.use("read_file", path=typed)
    assert real in bench.use("edit_file", path=typed, old="x", new="y")


def test_a_folder_is_offered_too(bench):
    make(bench, "source/a")
    assert '"source"' in bench.use("list_dir", path="sorce")


def test_a_write_makes_a_near_name_but_no_twin_with_added_spaces(bench):
    make(bench, REPORT)
    assert REPORT in bench.use("write_file", path=SPACED, content="")
    assert not (bench.dir / SPACED).exists()
    assert bench.use("write_file", path="greet2.py", content="") == "Wrote greet2.py."


@pytest.mark.parametrize("rule", ["list_dir", "*:private"])
def test_no_name_is_offered_that_a_rule_keeps_from_a_listing(bench, rule):
    make(bench, "private/salaries.csv")
    replies = [call("read_file", path="salary.csv"), say("ok")]
    bench.talk("go", replies=replies, deny=[rule])
    assert "does not exist" in bench.results[0] and "salaries" not in bench.sent


@posix
def test_no_name_is_offered_from_outside_the_workspace(bench):
    make(bench, "../outside/diary.txt")
    (bench.dir / "link").symlink_to(bench.root / "outside")
    (bench.dir / "diary.text").symlink_to("diary.text")
    assert "link/" not in bench.use("read_file", path="diary")
