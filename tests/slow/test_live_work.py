"""Nothing that a reader has made in the live book is lost."""

import json

import pytest
from book_reader import Bench, Reader
from playwright.sync_api import expect

from shared.cli import stages

pytest_plugins = ["live_fixtures"]
AGENT = (stages.STAGES[4] / "minimal.py").read_text("utf-8")
DEAF = "addEventListener('storage', e => e.stopImmediatePropagation())"


def stored(reader, name):
    return json.loads(reader.page.evaluate(f"localStorage['pinocchio-lab:{name}']"))


def second_tab(reader, first=""):
    tab = reader.context.new_page()
    tab.add_init_script(first)
    tab.goto(f"{reader.url}#v5_sessions/README.md")
    return Bench(tab.locator("[data-slot=own]"))


@pytest.fixture
def talk(reader):
    return reader.own(5).write(AGENT).talk().press("reset")


def test_a_second_tab_follows_the_first_and_one_that_cannot_keeps_both(reader):
    bench = reader.own(1).write("first = 1\n")
    other, deaf = second_tab(reader), second_tab(reader, DEAF)
    assert other.text == "first = 1\n"
    other.write("second = 2\n")
    expect(bench.part("editor")).to_contain_text("second = 2")
    deaf.write("third = 3\n")
    expect(bench.part("editor")).to_contain_text("third = 3")
    assert bench.copy("From another tab").text == "second = 2\n"
    assert bench.copy("What you had").text == "third = 3\n"
    other.root.page.close(), deaf.root.page.close()


def test_two_tabs_lose_none_of_the_playground(reader, talk):
    other = second_tab(reader).talk()
    talk.say("Write a with one", "y", "Write c with fig", "y")
    other.say("Write b with two", "y", "Write c with plum", "y")
    expect(other.part("warning")).to_contain_text("other-tab-1-c")
    talk.say("My name is Ada.")
    other.root.page.close()
    files = stored(reader, "playground")
    assert (files["a"], files["b"]) == ("one\n", "two\n")
    assert (files["other-tab-1-c"], files["c"]) == ("fig\n", "plum\n")
    sessions = [text for name, text in files.items() if name.endswith("mine.jsonl")]
    assert all(any(words in text for text in sessions) for words in ("Ada", "plum"))
    assert talk.press("restart").file("b") == "two\n"


def test_a_large_playground_is_kept_and_one_too_large_says_what_to_do(reader, talk):
    talk.create("big", reader).save("big", "x" * 700_000)
    assert len(stored(reader, "playground")["big"]) == 700_000
    expect(talk.part("warning")).not_to_contain_text("lost")
    talk.save("big", "x" * 1_600_000).say("Write small with fig", "y")
    expect(talk.part("warning")).to_contain_text("download and delete big")
    assert len(talk.press("restart").file("big")) == 1_600_000
    talk.press("erase")
    expect(talk.part("warning")).not_to_contain_text("lost")
    assert stored(reader, "playground")["small"] == "fig\n"
    assert "big" not in stored(reader, "playground")


@pytest.mark.parametrize("name", ["greet.py/x", "src", "../a", "/a", "a/", "a" * 300])
def test_a_name_that_no_file_can_have_is_refused(reader, talk, name):
    talk.create("src/constructor", reader).create("constructor", reader)
    before = stored(reader, "playground")
    talk.create(name, reader)
    assert reader.asked[-1].endswith(".") and stored(reader, "playground") == before
    assert "meet you" in talk.press("restart").say("My name is Ada.")


def test_reset_asks_and_can_be_undone_after_a_reload(reader, talk):
    talk.say("Write a with fig", "y")
    reader.answer = None
    assert talk.press("reset").file("a") == "fig\n"
    reader.answer = ""
    talk.press("reset")
    assert "a" not in stored(reader, "playground")
    reader.page.reload()
    assert reader.own(5).talk().press("undo").file("a") == "fig\n"


def test_reset_and_its_undoing_cover_what_another_tab_wrote(reader, talk):
    other = second_tab(reader).talk()
    other.say("Write a with fig", "y")
    other.root.page.close()
    expect(talk.part("warning")).to_contain_text("Another tab")
    talk.press("reset").say("Write b with plum", "y")
    assert "a" not in stored(reader, "playground")
    assert (talk.press("undo").file("a"), talk.file("b")) == ("fig\n", "plum\n")


def test_a_kill_loses_what_was_not_flushed_and_the_end_of_input_does_not(reader):
    code = "import os, sys\nwith open(os.environ['PINOCCHIO_SESSION'], 'a') as log:\n"
    code += " try: log.writelines(sys.stdin)\n finally: log.write('bye'), log.flush()\n"
    talk = reader.own(5).write(code).talk().press("reset")
    talk.say("fig")
    assert talk.press("kill").file("mine.jsonl") == ""
    talk.say("plum")
    assert talk.press("finish").file("mine.jsonl") == "plum\nbye"


def test_a_file_is_opened_or_dropped_and_each_copy_comes_back(reader, tmp_path):
    bench = reader.own(1).write("first = 1\n")
    reader.answer = "<b>Before undo</b>"
    bench.press("keep").write("second = 2\n")
    (tmp_path / "other.py").write_bytes("\ufeffcafé = 3\r\n".encode())
    bench.part("chooser").set_input_files(tmp_path / "other.py")
    expect(bench.part("report")).to_contain_text("other.py is open")
    assert bench.text == "café = 3\n"
    reader.drop(bench.part("editor"), "mine.py", "fourth = 4\n")
    expect(bench.part("report")).to_contain_text("mine.py is open")
    reader.page.reload()
    assert bench.wait().text == "fourth = 4\n"
    assert bench.copy("<b>Before undo</b>").text == "first = 1\n"
    kept = [copy["files"]["mine.py"] for copy in stored(reader, "mine.py")["attempts"]]
    assert {"fourth = 4\n", "café = 3\n", "second = 2\n", "first = 1\n"} <= set(kept)
    bench.copy("Before undo", "Delete")
    expect(bench.part("copies")).not_to_contain_text("Before undo")


@pytest.mark.parametrize(
    ("data", "words"),
    [("é = 1".encode("latin-1"), "UTF-8"), (b"#" * 300_000, "limit")],
    ids=["latin-1", "large"],
)
def test_a_file_that_cannot_be_opened_changes_nothing(reader, tmp_path, data, words):
    bench = reader.own(1).write("first = 1\n")
    (tmp_path / "mine.py").write_bytes(data)
    bench.part("chooser").set_input_files(tmp_path / "mine.py")
    expect(bench.part("report")).to_contain_text(words)
    assert bench.text == "first = 1\n"


def test_what_the_book_of_version_2_stored_is_all_there(browser, book):
    """These are the shapes that it wrote. Never change them."""
    old = {"agent.py": "from shared.llm import Model, connect\n"}
    attempt = {"files": {"agent.py": "# tried\n"}, "applied": "", "edited": True}
    opened = {"files": old, "applied": "", "edited": False, "state": "started"}
    said = json.dumps({"role": "user", "content": "My name is Ada."})
    mine = {"hints": 0, "attempts": [], "files": {"mine.py": AGENT}, "edited": True}
    everything = {
        "build-v1": opened | {"hints": 1, "attempts": [attempt | {"state": "started"}]},
        "mine.py": mine | {"state": "started"},
        "playground": {"mine.jsonl": f"{said}\n", "a": "fig", "a/x": ""},
    }
    first = ";".join(
        f"localStorage['pinocchio-lab:{name}'] ??= {json.dumps(json.dumps(work))}"
        for name, work in everything.items()
    )
    reader = Reader(browser, book.as_uri(), first)
    lab = reader.lab("build-v1")
    assert "still to be written" in lab.check()
    assert lab.section.locator(".hints li").count() == 1
    assert lab.copy("What you had").text == "# tried\n"
    assert reader.own(5).text == AGENT
    talk = reader.own(5).talk()
    assert "No file can be made" in talk.screen
    talk.file("a/x")
    assert "Your name is Ada" in talk.press("erase").say("What is my name?")
    assert talk.file("a") == "fig"
    reader.context.close()
