"""The pages say what the code does, and lead where they claim to."""

import io
import re
import shlex
import sys

import pytest

from shared.cli import dispatch, extras, flags, stages
from shared.course.authoring import regenerate
from shared.course.authoring.screenshot import PICTURE, picture
from shared.course.lab.catalogue import all_labs

PAGES = {page.relative_to(stages.ROOT).as_posix(): page for page in regenerate.pages()}
PARTS = ["The problem", "The idea", "Build it", "Break it, and fix it"]
PARTS += ["The careful version", "How real agents do it", "Check yourself"]
ADVICE = "Run python -m shared.course.authoring.regenerate, and read what it changes."
same_shell = pytest.mark.skipif(
    sys.platform == "win32", reason="the transcripts were made with bash"
)


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text(encoding="utf-8"))


@same_shell
@pytest.mark.parametrize("name", [name for name in PAGES if "extras/" not in name])
def test_no_generated_block_is_stale(name):
    """The extras' pages take longer, and are checked in tests/slow."""
    assert PAGES[name].read_text("utf-8") == regenerate.refreshed(PAGES[name]), ADVICE


@same_shell
def test_the_picture_is_of_a_run_of_this_code():
    def words(svg):  # The drawing around them depends on the version of rich.
        return "".join(re.findall(r">([^<]*)</text>", svg))

    assert words(PICTURE.read_text("utf-8")) == words(picture()), ADVICE


def test_a_changed_line_makes_a_page_stale(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("<!-- code: v1_loop/agent.py Agent.turn -->\n```python\nx\n```\n")
    assert "def turn" in regenerate.refreshed(page)
    page.write_text("<!-- run: pinocchio v1 --no-such-flag -->\n")
    with pytest.raises(Exception, match=r"page\.md, line 1.*status 2"):
        regenerate.refreshed(page)


def test_no_code_or_transcript_is_typed_by_hand():
    for name, page in PAGES.items():
        rest = regenerate.BLOCK.sub("", page.read_text("utf-8"))
        assert not re.search(r"```(python|diff|console)", rest), name


def test_no_link_is_dead():
    for name, page in PAGES.items():
        for link in re.findall(r"\]\((?!https://)([^)\s]+)\)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{name} links to {link}"
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", prose(target))
                slugs = [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
                assert anchor in map(str.lower, slugs), f"{name} links to {link}"


@pytest.mark.parametrize("number", range(1, 6))
def test_a_lesson_keeps_its_order_and_has_one_lab_on_the_path(number):
    stage = stages.STAGES[number - 1]
    lesson = (stage / "README.md").read_text("utf-8")
    assert re.findall(r"(?m)^## (.*)", lesson) == PARTS + ["The storm"] * (number == 5)
    [lab] = re.findall(r"lab start ([\w-]+)", lesson)
    assert lab in all_labs() and f"pytest tests/test_{number}_" in lesson


def test_the_commands_in_a_lessons_prose_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO()))
    commands = set()
    for stage in stages.STAGES:
        commands |= set(re.findall(r"`pinocchio ([^`]+)`", prose(stage / "README.md")))
    for command in [c for c in commands if not re.match("serve|diff mine", c)]:
        assert dispatch.main(shlex.split(command)) == 0, command


def test_each_stage_command_on_a_page_has_real_flags(tmp_path, monkeypatch):
    """Those for a real model cannot be run here, but they can be parsed."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "temperature.json").write_text("{}")
    text = "".join(
        regenerate.BLOCK.sub("", p.read_text("utf-8")) for p in PAGES.values()
    )
    commands = re.findall(r"pinocchio v([1-5]) (?!-->)([^`\n]+)", text)
    assert commands
    for stage, words in commands:
        parser = flags.parser_for(int(stage))
        extras.add_flags(parser, stages.STAGES[-1])
        parser.parse_args(shlex.split(words, comments=True))
