"""The lessons and the workshop, followed in the live book."""

import re

import pytest
from book_reader import Bench, Talk
from playwright.sync_api import expect

from shared.cli import stages
from shared.course.book.contents import PATH

pytest_plugins = ["live_fixtures"]
MINIMAL = [(stage / "minimal.py").read_text("utf-8") for stage in stages.STAGES]
TEACHING = (stages.ROOT / "docs/teaching.md").read_text("utf-8")
ROWS = re.findall(
    r"(?m)\|[^|]*`(pinocchio [^`]+)`([^|]*)\|[^|]*\?[^|]*\|([^|]*)\|$", TEACHING
)
CHANGES = re.findall(
    r"Change `(.+?)` to `(.+?)`, and run `(.+?)`.*The step `(.+?)` fails", TEACHING
)
OWN = ":has([data-part=finish]:not([hidden]))"  # the conversation with mine.py
ENDLESS = MINIMAL[0].replace("messages.append(ask())", "while True: pass")


def do(section, command):
    """Press the button beside the last command that has these words."""
    found = section.locator("kbd, code").filter(has_text=command)
    found.locator("+ button.here").last.click()


@pytest.mark.parametrize("name", [*PATH[:-1], "docs/teaching.md"])
def test_every_command_can_be_done_or_says_that_it_cannot(reader, name):
    page = reader.go(name)
    expect(page.locator(".here").first).to_be_attached()
    commands = page.locator(".typed[data-prompt^='$'] kbd, code:not(a *, .bench *)")
    bare = commands.evaluate_all(
        "all => all.filter(c => !c.nextElementSibling?.matches('.here'))"
        ".map(c => c.matches('kbd') ? 'pinocchio, in a block' : c.textContent)"
    )
    bare = {text for text in bare if re.match("(pinocchio|python|git|curl) ", text)}
    assert bare <= {"pinocchio serve", "pinocchio capstone", "python mine.py"}
    keyed = page.locator("kbd, code").filter(has_text=re.compile("--provider|_KEY=sk"))
    assert not keyed.locator("+ button.here").count()


def test_one_step_is_checked_alone_from_the_lesson_and_from_the_list(reader):
    bench = reader.own(2).write(MINIMAL[0])
    do(reader.go("v2_tools/README.md"), "--step read")
    assert bench.wait().report.startswith("Passed 0 of 1 step.")
    assert "none called read_file" in bench.report
    bench.part("step").select_option("history")
    assert bench.wait().report.split() == [
        "Passed",
        "1",
        "of",
        "1",
        "step.",
        "history",
        "passed",
    ]


def test_a_button_below_the_editor_brings_the_verdict_into_sight(reader):
    bench = reader.own(2).write(MINIMAL[0])
    do(reader.go("v2_tools/README.md"), "--stage 2 --core")
    headline = bench.wait().part("report").locator("div").first.bounding_box()
    bar = reader.page.locator("#bar").bounding_box()
    assert bar["height"] <= headline["y"] < reader.page.viewport_size["height"]


def test_an_example_runs_and_a_session_that_is_edited_is_believed(reader):
    bench = reader.own(2)
    do(lesson := reader.go("v2_tools/README.md"), "first_call.py")
    assert bench.wait() and "tool_calls" in Talk(lesson, OWN).screen
    reader.talk("v5_sessions")
    do(lesson := reader.go("v5_sessions/README.md"), 'chat.jsonl -p "My name')
    talk = Talk(lesson)
    talk.save("chat.jsonl", talk.file("chat.jsonl").replace("Ada", "Bob"))
    assert "Your name is Bob" in talk.say("What is my name?")


def test_a_check_that_is_overtaken_gives_no_verdict(reader):
    bench = reader.own(5).write(MINIMAL[4])
    for interruption, words in [
        (lambda: bench.write("broken ="), "changed the code"),
        (lambda: bench.part("halt").click(), "was stopped"),
        (lambda: reader.own(4), "another lesson"),
    ]:
        bench.write(MINIMAL[4]).part("check").click()
        expect(bench.part("halt")).to_be_visible()
        interruption()
        report = reader.page.locator("[data-slot=own] [data-part=report]")
        expect(report).to_have_text(re.compile(f"{words}.*so there is no verdict.$"))


def test_no_verdict_outlives_its_code(reader):
    bench = reader.own(1).write(MINIMAL[0])
    assert bench.check().startswith("Passed 3 of 3")
    assert bench.write(ENDLESS).report.startswith("You have changed the code")
    assert "endless loop?" in bench.check() and "not run" in bench.report
    assert bench.write("").report.startswith("You have changed the code")
    assert "endless loop?" in bench.report


def test_the_answer_is_compared_and_can_be_taken(reader):
    bench = reader.own(1).write(mine := MINIMAL[0].replace("Be brief", "Be kind"))
    lesson = reader.go("v1_loop/README.md")
    lesson.get_by_text("The answer: minimal.py").click()
    do(lesson, "pinocchio diff mine.py")
    assert re.search("-.*Be kind.*\n.*Be brief", bench.wait().report)
    assert bench.press("apply").text == MINIMAL[0]
    assert bench.copy("What you had").text == mine


def test_the_tokens_and_the_trace_are_of_the_whole_run(reader):
    bench, lesson = (
        reader.own(4).write(MINIMAL[3]),
        reader.go("v4_compaction/README.md"),
    )
    do(lesson, "--wire --record")
    bench.wait()
    talk = Talk(lesson, OWN)
    reads = ["Read notes.txt.", "Read greet.py."] * 2
    screen = talk.press("reset").say("My name is Ada.", *reads, "What is my name?")
    summaries = screen.count("A summary replaces")
    requests = talk.part("requests").locator("option").count()
    assert summaries >= 2 and f"#{requests} 200" in screen
    assert "you> My name is Ada." in screen
    tokens = talk.part("tokens").inner_text()
    total = re.fullmatch(rf"Tokens in {requests} requests: ([\d,]+) in .*", tokens)[1]
    do(lesson, "pinocchio trace playground/cache.jsonl")
    trace = reader.page.frame_locator("#trace iframe").locator("body")
    expect(trace).to_contain_text(f"6 turns, {requests} requests: {total} tokens in")
    expect(trace).to_contain_text("a compaction")


def test_the_lessons_large_file_and_torn_line_can_be_made(reader):
    bench, lesson = reader.own(2).write(MINIMAL[4]), reader.go("v2_tools/README.md")
    bench.talk().press("reset")
    do(lesson, "big.txt', 'w')")
    assert "status 0" in Talk(lesson, OWN).screen
    assert "big.txt has" in Talk(lesson, OWN).press("restart").say("Read big.txt.")
    bench = reader.own(5)
    bench.talk().say("My name is Ada.")
    do(lesson := reader.go("v5_sessions/README.md"), "os.truncate")
    assert "status 0" in Talk(lesson, OWN).screen
    assert "Line 2 of the session is damaged" in bench.talk().screen


def test_talk_says_what_it_cannot_run_and_survives_a_bare_except(reader):
    bench = reader.own(1).write("import requests\n")
    assert "cannot find a module called requests" in bench.talk().screen
    bench.write("while True:\n try: print(input() * 2)\n except: pass\n")
    assert "figfig" in bench.talk().say("fig")


def test_the_rows_of_the_workshop_happen_in_their_order(reader):
    page = reader.go("docs/teaching.md")
    for command, typed, happens in ROWS:
        lines = re.findall("`([^`]+)`", typed)
        named = reader.page.get_by_text(command, exact=True)
        row = page.locator("tr").filter(has=named).filter(has_text=lines[0])
        row.get_by_role("button", name="Do it here").click()
        talk = Talk(page)
        expect(talk.part("task")).to_be_in_viewport()
        for line in lines:
            talk.choose("No" if line == "n" else line)
        screen = talk.part("requests").text_content() + talk.screen
        promised = map(re.escape, re.findall("`([^`]+)`", happens))
        assert re.search(".*".join(promised), screen), screen
        if "n" in lines:
            assert "abandoned" not in talk.file("README.md")
    assert len(ROWS) == 11


@pytest.mark.parametrize("number", range(5))
def test_each_change_of_the_workshop_fails_its_step(reader, number):
    _, new, command, step = CHANGES[number]
    mine = reader.own(1).text
    do(page := reader.go("docs/teaching.md"), command)
    bench = Bench(page.locator("p").filter(has_text=command).locator("+ .specimen"))
    bench.paste(new)  # The old code is selected.
    assert f"Step {step}\n" in bench.check()
    assert bench.press("reset").text == MINIMAL[number]
    assert reader.own(1).text == mine
