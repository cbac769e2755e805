"""The book in headless Chromium: the one named by CHROMIUM, or else the one on PATH."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from shared.cli import dispatch, stages
from shared.course.book import pages, replay
from shared.course.demo import script_of
from shared.course.player import play
from shared.mock.chat import Say

HOSTILE = "<img src=x onerror=alert(1)></pre><script>alert(1)</script>"


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("book") / "a book.html"
    assert dispatch.main(["book", str(path)]) == 0
    return path


@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Install Chromium, or name it in CHROMIUM."
    with sync_playwright() as playwright:
        # No name resolves, so that the browser's own errands go nowhere.
        args = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        yield playwright.chromium.launch(executable_path=path, args=args)


@pytest.fixture
def visit(browser, book):
    """Opens the book, and fails the test on any error or any other request."""
    trouble, opened = [], []

    def go(address="", **options):
        page = browser.new_page(**options)
        opened.append(page)
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda message: trouble.append(message.text))
        page.on("request", lambda r: r.url == book.as_uri() or trouble.append(r.url))
        page.goto(f"{book.as_uri()}#{address}")
        return page

    yield go
    for page in opened:
        page.close()
    assert not trouble


def shown(page, selector):
    return page.locator(f"{selector}:visible")


def step_to(page, words):
    for _ in range(60):
        if words in shown(page, "h2").inner_text():
            return
        page.keyboard.press("ArrowRight")
    pytest.fail(f"No slide says {words}.")


def test_a_lesson_can_be_reached_and_its_answer_unfolded_by_keyboard(visit):
    page = visit()
    for key in ["Tab", "Tab", "Enter"]:
        page.keyboard.press(key)
    expect(shown(page, "h1")).to_have_text("1. The loop")
    expect(shown(page, ".diagram")).to_contain_text("the only memory")
    expect(page.get_by_text("Six: the system prompt")).to_be_hidden()
    shown(page, "summary").press("Enter")
    expect(page.get_by_text("Six: the system prompt")).to_be_visible()


def test_every_link_within_the_book_leads_somewhere(visit):
    page = visit()
    links = page.locator(".page a[href^='#']").evaluate_all("a => a.map(x => x.hash)")
    ids = page.locator("[id]").evaluate_all("all => all.map(x => '#' + x.id)")
    assert len(links) > 25 and set(links) <= set(ids)
    expect(shown(visit("no/such/page"), "h1")).to_have_text("Pinocchio")


def test_arrows_step_through_the_diff_of_any_two_stages(visit):
    page = visit("v3_permissions/README.md")
    page.get_by_role("navigation").get_by_text("Diff").click()
    expect(shown(page, "h2")).to_have_text("agent.py: the top")
    step_to(page, "Agent.run")
    expect(shown(page, ".added").first).to_contain_text("self.gate.refusal")
    old, new = (shown(page, side).first.bounding_box() for side in (".old", ".new"))
    assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"]
    page.keyboard.press("ArrowLeft")
    expect(shown(page, "output")).to_contain_text("2 of")
    shown(page, ".choice").first.get_by_text("v5").click()
    expect(shown(page, ".removed").last).to_contain_text("import Session")


def test_a_compaction_shrinks_the_view_and_keeps_the_history(visit):
    page = visit("replay/v4")
    step_to(page, "the older half")
    before = shown(page, ".history li").count()
    step_to(page, "The view shrinks")
    page.keyboard.press("ArrowRight")
    assert shown(page, ".history li").count() == before + 1
    assert shown(page, ".view li").count() < before
    expect(shown(page, ".history")).to_contain_text("My name is Ada.")
    expect(shown(page, ".view")).not_to_contain_text("My name is Ada.")


def test_the_gate_asks_and_a_killed_process_comes_back(visit):
    page = visit("replay/v5")
    step_to(page, "The gate asks")
    expect(shown(page, ".screen")).to_contain_text("Allow edit_file greet.py?")
    step_to(page, "its list is gone")
    assert shown(page, ".history li").count() == 0
    step_to(page, "It loads")
    assert shown(page, ".history li").count() == 4


@pytest.mark.parametrize("stage", stages.STAGES[3:], ids=["v4", "v5"])
def test_the_replays_history_is_the_agents_own(stage):
    *earlier, last = script_of(stage)
    last = type(last)(last.caption, [*last.turns, Say("/messages")], last.flags)
    followed = replay.Replay()
    for event in play(stage, [*earlier, last]):
        followed.follow(event)
        if event["type"] == "messages":
            real = [entry for entry in event["messages"] if "role" in entry]
    assert real == [entry for entry in followed.history if "role" in entry]


def test_a_phone_never_scrolls_sideways_and_the_theme_can_be_changed(visit):
    phone = {"viewport": {"width": 360, "height": 700}, "color_scheme": "dark"}
    lessons = [f"{name}/README.md" for name in stages.NAMES]
    for address in [*lessons, "docs/still-wood.md", "diff/v3/v4/3", "replay/v4/20"]:
        page = visit(address, **phone)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, address
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Theme").click()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_text_stays_text(browser):
    lesson = (
        f"# {HOSTILE}\n\n{HOSTILE}\n\n```python\n{HOSTILE}\n```\n\n"
        f"```\n$ {HOSTILE}\n```\n\n<details>\n<summary>{HOSTILE}</summary>\n\n"
        "![x](https://example.invalid/x.png) [y](javascript:alert(1))"
    )
    slide = replay.Replay([{"role": "user", "content": f'">{HOSTILE}'}])
    page = browser.new_page()
    page.set_content(
        pages.rendered("a.md", lesson, [])
        + pages.sentence(f"`{HOSTILE}`")
        + slide.slide(HOSTILE, HOSTILE)
    )
    assert page.locator("img, script, [href]").count() == 0
    assert page.inner_text("body").count(HOSTILE) == 9


def test_only_a_book_is_overwritten(book, tmp_path, capsys):
    (tmp_path / "mine.html").write_text("mine")
    assert dispatch.main(["book", str(tmp_path / "mine.html")]) == 2
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert dispatch.main(["book", str(tmp_path)]) == 2
    assert dispatch.main(["book", str(book)]) == 0
