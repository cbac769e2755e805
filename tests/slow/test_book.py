"""The book in headless Chromium, with the network off."""

import io
import json
import re
from itertools import permutations
from unittest.mock import patch

import pytest
from book_reader import NO_STORAGE, Reader, built, launched
from playwright.sync_api import expect

from shared.cli import dispatch, stages
from shared.course.book import code
from shared.course.book.contents import LESSONS, PATH, title_of
from shared.course.book.document import Addition, document, script_source
from shared.course.book.prose import rendered

HOSTILE = "<img src=x onerror=alert(1)></pre><script>alert(1)</script>"
PROJECTOR = {"width": 1280, "height": 720}
ZOOMED = {"width": 853, "height": 480}  # the same, at 150%
SMALL = {"width": 731, "height": 411}  # and at 175%
PHONE = {"width": 360, "height": 700}
LESSON_2 = "v2_tools/README.md"
# Visits each address at once, and gives those at which `check` returns something.
SURVEY = """([addresses, check]) => addresses.flatMap((address) => {
    history.replaceState(null, "", "#" + address);
    dispatchEvent(new Event("hashchange"));
    const section = document.querySelector("main > section:not([hidden])");
    return check(section) ? [address] : [];
})"""
DECKS = [
    f"{kind}/{start}/{end}"
    for kind in ("diff", "minimal")
    for start, end in [
        ("nothing", "v1"),
        *permutations(["v1", "v2", "v3", "v4", "v5"], 2),
    ]
]
# Whether nothing covers the element, at its top or at its bottom.
IS_CLEAR = """(element) => {
    const { left, top, bottom } = element.getBoundingClientRect();
    const at = (y) => document.elementFromPoint(left + 5, y);
    return [top + 2, bottom - 2].every((y) => element.contains(at(y)));
}"""
in_both_forms = pytest.mark.parametrize("book", ["plain", "live"], indirect=True)


@pytest.fixture
def book(request, tmp_path_factory):
    return built(tmp_path_factory, getattr(request, "param", "plain"))


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture
def visit(browser, book):
    """Opens the book, and fails the test on any error or any other request."""
    readers = []

    def go(address="", viewport=PROJECTOR, file=book, **options):
        readers.append(Reader(browser, file.as_uri(), viewport=viewport, **options))
        readers[-1].go(address)
        return readers[-1].page

    yield go
    for reader in readers:
        reader.context.close()
        assert not reader.trouble


def shown(page, selector):
    return page.locator(f"main {selector}:visible")


def step_to(page, words):
    for _ in range(99):
        if words in shown(page, "h2").inner_text():
            return
        page.keyboard.press("ArrowRight")
    pytest.fail(f"No slide says {words}.")


def where(page, addresses, check):
    """The addresses at which `check`, a function of the section on show, is true."""
    return page.evaluate(f"all => ({SURVEY})([all, {check}])", addresses)


def ids(page, selector):
    return page.locator(selector).evaluate_all("all => all.map(x => x.id)")


def slides_of(page, deck):
    """The address of each slide of one deck."""
    decks = json.loads(
        page.locator(f"#{deck.split('/')[0]}").get_attribute("data-decks")
    )
    return [f"{deck}/{number + 1}" for number in range(len(decks[deck]))]


def printed(page):
    """The words that are on the page while it is printed."""
    page.evaluate("""() => addEventListener("beforeprint", () => {
        window.printed = document.body.innerText; })""")
    page.emulate_media(media="print")
    page.pdf()
    return page.evaluate("printed")


def terminal_titles(capsys, *words):
    with patch("sys.stdin", io.StringIO()):
        assert dispatch.main(["diff", *words, "--step"]) == 0
    return re.findall(r"(?m)^== (.+)  \(\d+ of \d+\)$", capsys.readouterr().out)


def test_the_path_leads_from_the_front_page_to_the_last_by_keyboard(visit):
    page = visit()
    page.get_by_role("link", name="Begin with lesson 1").press("Enter")
    for name in PATH[:-1]:
        expect(shown(page, "h1")).to_have_text(title_of(name))
        shown(page, "[rel=next]").press("Enter")
    expect(shown(page, "h1")).to_have_text("What is still wood")
    assert PATH[:6] == [*LESSONS, "docs/wire.md"]


@pytest.mark.parametrize("viewport", [PROJECTOR, PHONE], ids=["projector", "phone"])
def test_the_reference_and_the_extras_are_in_the_contents(visit, viewport):
    page = visit("diff", viewport)
    for name in ["docs/gate.md", "v5_sessions/extras/tree/README.md"]:
        if page.locator("#menu").is_visible():
            page.locator("#menu").click()
        page.locator(f"#contents [href='#{name}']").click()
        expect(shown(page, "h1")).to_have_text(title_of(name))


@in_both_forms
def test_every_link_is_a_link_and_leads_somewhere(visit):
    page = visit()
    assert page.locator(".page a:not([href])").all_text_contents() == []
    links = page.locator("a[href^='#']").evaluate_all(
        "a => a.map(x => x.hash.slice(1))"
    )
    own = set(links) - set(ids(page, "[id]"))
    assert len(links) > 300
    assert where(page, sorted(own), "section => section.id === 'missing'") == []


def test_a_link_to_a_file_that_is_not_installed_is_words_that_name_it(browser):
    text = "[Our *limits*](../tests/absent.py) and [the gate](gate.md)"
    page = browser.new_page()
    page.set_content(rendered("docs/a.md", text, []))
    assert page.locator("a").all_inner_texts() == ["the gate"]
    words = "Our limits (tests/absent.py in the repository) and the gate"
    assert page.inner_text("p") == words
    page.close()


def test_in_a_clone_every_link_of_the_markdown_is_a_link(visit):
    page = visit()
    text = page.locator("main").text_content()
    assert re.findall(r"\(\S+ in the repository\)", text) == []
    prose = page.locator(".page :is(p, li, td)").evaluate_all("""all => all.flatMap(
        block => [...block.childNodes].map(node => node.data ?? ""))""")
    assert [words for words in prose if re.search(r"\]\(|\]\[", words)] == []


def test_the_install_leads_to_the_readmes_own_steps(visit):
    page = visit("v1_loop/README.md")
    shown(page, "[href='#start/install']").first.click()
    command = shown(page, "kbd").filter(has_text="pip install").first
    expect(command).to_be_in_viewport()
    assert command.inner_text() in (stages.ROOT / "README.md").read_text("utf-8")


def test_a_wrong_address_says_so(visit):
    page = visit("no/such/page")
    expect(shown(page, "h1")).to_have_text("There is no such page")
    expect(shown(page, "code")).to_have_text("#no/such/page")
    wrong = ["%", f"{LESSON_2}/nothing", "diff/v1/v9", "diff/v1/v2/999", "diff/v1/v2/0"]
    wrong += ["diff/v1", "diff/constructor", "theme"]
    right = ["", "diff", "minimal", "minimal/v3/v4/", "diff/v3/v3", "search"]
    assert where(page, wrong + right, "section => section.id === 'missing'") == wrong


@in_both_forms
def test_back_and_forward_return_to_the_same_place_every_time(visit):
    page = visit(LESSON_2)
    link = shown(page, "[href='#docs/examples/answers/todo.diff']").first
    for turn in range(10):
        link.evaluate("(a, by) => { a.scrollIntoView(); scrollBy(0, by) }", -99 - turn)
        # Not scrollY, which differs if a live part further up has changed its height.
        place = pytest.approx(link.bounding_box()["y"], abs=2)
        link.click()
        expect(shown(page, "h1")).to_have_text("docs/examples/answers/todo.diff")
        assert page.evaluate("scrollY") == 0
        page.go_back()
        expect(shown(page, "h1")).to_have_text("2. Tools")
        assert link.bounding_box()["y"] == place and page.evaluate("scrollY") > 1000
        expect(link).to_be_focused()
    page.go_forward()
    expect(shown(page, "h1")).to_have_text("docs/examples/answers/todo.diff")
    page.go_back()
    expect(shown(page, "h1")).to_have_text("2. Tools")
    page.reload()
    assert link.bounding_box()["y"] == place


def test_a_heading_offers_a_link_to_itself(visit):
    page = visit(LESSON_2)
    heading = shown(page, "h2").filter(has_text="Break it")
    heading.get_by_role("link").click()
    assert page.url.endswith(f"#{LESSON_2}/break-it-and-fix-it")
    again = shown(visit(f"{LESSON_2}/break-it-and-fix-it"), "h2").filter(
        has_text="Break it"
    )
    assert 0 < again.bounding_box()["y"] < 100


@in_both_forms
@pytest.mark.parametrize("width", [360, 700, 701, 731, 900, 1280])
def test_the_bar_fits_and_hides_no_heading_or_title(visit, width):
    page = visit("", {"width": width, "height": 411})
    headings = ids(page, ".page :is(h1, h2, h3, h4)[id]")
    is_hidden = f"""section => !({IS_CLEAR})(
        section.querySelector(".slide:not([hidden]) h2")
        ?? document.getElementById(location.hash.slice(1)))"""
    lesson = [name for name in headings if name.startswith((LESSON_2, "start/"))]
    assert len(lesson) > 5
    assert where(page, lesson + slides_of(page, "diff/v2/v3"), is_hidden) == []
    assert page.evaluate("bar.scrollWidth <= bar.clientWidth")
    assert page.get_by_role("searchbox").bounding_box()["width"] > 70


@in_both_forms
def test_search_finds_a_word_on_any_page_and_goes_to_it(visit):
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("What is PAIRED()?")
    expect(shown(page, ".results")).to_contain_text("5. Sessions")
    page.keyboard.press("Enter")
    expect(shown(page, "h1")).to_have_text("5. Sessions")
    top = "[...CSS.highlights.get('found')][0].getBoundingClientRect().top"
    assert 100 < page.evaluate(top) < PROJECTOR["height"] - 100
    page.go_back()
    expect(shown(page, ".results")).to_contain_text("Break it, and fix it")
    page.get_by_role("searchbox").fill(f"{HOSTILE} ?&#% (")
    expect(shown(page, "[role=status]")).to_contain_text(f"No page has “{HOSTILE} ?&#%")
    page.go_back()
    expect(shown(page, "h1")).to_have_text("Pinocchio")


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ('"torn"', "torn"),
        ("“torn line”", "torn line"),
        ("'torn'", "torn"),
        ("summarize", "summarise"),
        ("behavior", "behaviour"),
        ("license", "licence"),
    ],
)
def test_search_minds_neither_quotes_nor_american_spelling(visit, typed, written):
    page, found = visit(), []
    for query in (written, typed):
        page.get_by_role("searchbox").fill(query)
        found.append(shown(page, ".results li").all_inner_texts())
    assert found[0] == found[1] != []
    marked = page.evaluate("[...CSS.highlights.get('found')].join(' ').toLowerCase()")
    assert written.split()[0] in marked


def test_search_unfolds_the_answer_that_it_found(visit):
    page = visit(LESSON_2)
    answer = shown(page, "details").last.locator("p").first
    expect(answer).to_be_hidden()
    page.get_by_role("searchbox").fill(answer.text_content())
    page.keyboard.press("Enter")
    expect(answer).to_be_in_viewport()


def test_copying_a_command_gives_just_the_command(visit):
    page = visit(LESSON_2, permissions=["clipboard-read"])
    line = shown(page, ".console .typed").first
    line.get_by_role("button").click()
    command = page.evaluate("navigator.clipboard.readText()")
    assert f"\n$ {command}\n" in (stages.ROOT / LESSON_2).read_text("utf-8")
    line.evaluate("line => getSelection().selectAllChildren(line)")
    assert page.evaluate("getSelection().toString()").strip() == command


@in_both_forms
def test_a_printed_lesson_is_whole_dark_on_white_and_has_no_bar(visit):
    page = visit(LESSON_2, {"width": 680, "height": 900}, color_scheme="dark")
    paper = printed(page)
    source = (stages.ROOT / LESSON_2).read_text("utf-8")
    source = re.sub(
        r"(?ms)^```text.*?^```|<!--.*?-->|</?(details|summary)>", "", source
    )
    source = re.sub(r"(?m)^```\w+|^you>|^\d\. |\]\([^)]*\)", "", source)
    words = iter(re.findall(r"[A-Za-z]+", paper))
    assert [w for w in re.findall(r"[A-Za-z]+", source) if w not in words] == []
    assert paper.startswith("2. Tools") and "Theme" not in paper
    assert shown(page, "details[open]").count() == 0
    expect(page.locator("body")).to_have_css("color", "rgb(0, 0, 0)")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")
    is_cut = """section => [section, ...section.querySelectorAll("pre")]
        .some(box => box.scrollWidth > box.clientWidth)"""
    assert where(page, ids(page, ".page"), is_cut) == []


@pytest.mark.parametrize("viewport", [PROJECTOR, ZOOMED, PHONE], ids=str)
def test_every_table_fits_and_no_page_scrolls_sideways(visit, viewport):
    page = visit("", viewport)
    addresses = [*ids(page, ".page"), "diff/v1/v5/3", "minimal/v1/v5/2", "search?q=e"]
    is_wide = """section => document.documentElement.scrollWidth > innerWidth
        || section.scrollWidth > section.clientWidth"""
    assert where(page, addresses, is_wide) == []


def test_on_a_phone_a_transcript_keeps_its_columns_and_scrolls(visit):
    page = visit("v4_compaction/README.md", PHONE)
    table = shown(page, "pre").filter(has_text="Which turn cost most")
    assert table.evaluate("pre => (pre.scrollLeft = 50, pre.scrollLeft)") == 50
    wraps = """section => [...section.querySelectorAll("pre:not(.sh, .jsonl)")]
        .flatMap(pre => [...pre.childNodes].filter(node => node.data))
        .some(node => {
            const range = new Range();
            range.selectNode(node);
            const rows = new Set([...range.getClientRects()].map(box => box.top));
            return rows.size > node.data.split("\\n").length;
        })"""
    assert where(page, ids(page, ".page"), wraps) == []


@pytest.mark.parametrize("viewport", [PHONE, SMALL], ids=str)
def test_a_long_line_of_a_diff_never_goes_on_left_of_its_indentation(visit, viewport):
    page = visit("diff", SMALL)
    page.get_by_role("button", name="Side by side").click()
    page.set_viewport_size(viewport)
    is_wrong = """section => [...section.querySelectorAll(".slide:not([hidden]) div")]
        .filter(line => line.matches(".lines > *"))
        .some(line => {
            const range = new Range();
            range.selectNodeContents(line);
            const [first, ...rest] = range.getClientRects();
            const letter = parseFloat(getComputedStyle(line).fontSize) * 0.6;
            const indent = line.textContent.search(/\\S/) * letter;
            const wrapped = rest.filter(box => box.top > first.top + 5);
            return wrapped.some(box => box.left < first.left + indent + 1);
        })"""
    assert where(page, slides_of(page, "diff/v1/v5"), is_wrong) == []


@pytest.mark.parametrize("first", ["", NO_STORAGE], ids=["storage", "refused"])
def test_the_chosen_layout_outlasts_a_reload_and_a_zoom(visit, first):
    page = visit("diff/v2/v3", first=first)
    expect(shown(page, ".old .same").first).to_be_visible()
    page.get_by_role("button", name="One column").click()
    page.get_by_role("button", name="Theme").click()
    page.set_viewport_size(ZOOMED)
    page.reload()
    page.set_viewport_size(PROJECTOR)
    expect(shown(page, "[aria-pressed=true]")).to_have_text("One column")
    assert shown(page, ".old .same").count() == 0


@pytest.mark.parametrize("first", ["", NO_STORAGE], ids=["storage", "refused"])
def test_the_theme_follows_the_system_until_it_is_chosen(visit, first):
    page = visit(first=first, color_scheme="dark")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    page.get_by_role("button", name="Theme").click()
    expect(page.locator("html")).to_have_css("color-scheme", "light")
    page.reload()
    expect(page.locator("html")).to_have_css("color-scheme", "light")


def test_keys_step_through_a_diff_except_in_a_text_box(visit):
    page = visit("v3_permissions/README.md")
    page.locator("#bar").get_by_text("Careful diff").click()
    expect(shown(page, "h2")).to_have_text("agent.py: Agent.run")
    page.set_viewport_size({"width": 1280, "height": 1400})  # No slide need scroll.
    forward = ["PageDown", "ArrowRight", "ArrowDown", "Space"]
    back = ["Shift+Space", "ArrowUp", "ArrowLeft", "PageUp"]
    for key, number in zip([*forward, *back, "Space"], "234543212", strict=True):
        page.keyboard.press(key)
        assert page.url.endswith(f"#diff/v2/v3/{number}"), key
    page.get_by_role("searchbox").press("ArrowLeft")
    expect(shown(page, "output")).to_contain_text("2 of")


def test_space_on_a_button_or_a_fold_does_one_thing(visit):
    page = visit("diff/v2/v3", {"width": 1280, "height": 1400})
    for key, number in [("Space", 2), ("Space", 3), ("Shift+Space", 2)]:
        page.get_by_role("button", name="Next").press(key)
        assert page.url.endswith(f"#diff/v2/v3/{number}")
    page.get_by_role("button", name="One column").click()
    page.keyboard.press("Space")
    assert page.url.endswith("#diff/v2/v3/3")
    has_fold = "section => section.querySelector('.slide:not([hidden]) summary')"
    page = visit(where(page, slides_of(page, "minimal/v4/v5"), has_fold)[0])
    address = page.url
    shown(page, "summary").press("Space")
    assert shown(page, "details[open]").count() == 1 and page.url == address


def test_the_other_kind_of_diff_opens_at_the_same_stages(visit):
    page = visit("diff/v1/v5/7")
    page.locator("#bar").get_by_text("Minimal diff").click()
    expect(page).to_have_url(re.compile("#minimal/v1/v5$"))
    page.get_by_role("group", name="From").get_by_text("nothing").click()
    expect(shown(page, ".choice [aria-current=true]")).to_have_text(["nothing", "v5"])
    page.locator("#bar").get_by_text("Careful diff").click()
    expect(page).to_have_url(re.compile("#diff/nothing/v5$"))


def test_every_deck_has_the_terminals_hunks_in_its_order(visit, capsys):
    page = visit("diff")
    for deck in DECKS:
        kind, *ends = deck.replace("nothing/", "").split("/")
        flags = ["--minimal"] * (kind == "minimal")
        page.evaluate("window.titles = []")
        note = (
            "x => titles.push(x.querySelector('.slide:not([hidden]) h2').textContent)"
        )
        where(page, slides_of(page, deck), note)
        assert page.evaluate("titles") == terminal_titles(capsys, *ends, *flags), deck


def test_the_workshops_first_diff_is_a_link_to_its_slides(visit):
    page = visit("docs/teaching.md")
    page.get_by_role("link", name="pinocchio diff v1 --minimal --step").first.click()
    expect(shown(page, ".slide h2")).to_have_text("minimal.py: turn")
    expect(shown(page, ".choice [aria-current=true]")).to_have_text(["nothing", "v1"])


def test_a_printed_diff_has_every_slide_in_order(visit, capsys):
    page = visit("diff/v4/v5/3")
    paper = printed(page)
    assert paper.startswith("Careful diff, from v4 to v5") and "Next →" not in paper
    assert re.findall(r"(?m)^\w+\.py: .+", paper) == terminal_titles(capsys, "v5")
    page.emulate_media(media="screen")
    expect(shown(page, ".slide")).to_have_count(1)


def test_a_diff_has_a_list_of_files_and_two_layouts(visit):
    page = visit("diff/v1/v5")
    step_to(page, "Agent.turn")
    old, new = (shown(page, side).first.bounding_box() for side in (".old", ".new"))
    assert old["y"] == new["y"] and old["x"] + old["width"] <= new["x"]
    page.get_by_role("button", name="One column").click()
    old, new = (shown(page, x).last.bounding_box() for x in (".removed", ".added"))
    assert old["x"] == new["x"] and shown(page, ".old .same").count() == 0
    shown(page, ".files").get_by_text("session.py").click()
    expect(shown(page, "h2")).to_have_text("session.py: Session")
    expect(shown(page, ".files [aria-current=true]")).to_contain_text("session.py")


def test_the_first_changed_line_of_a_slide_is_on_a_zoomed_screen(visit):
    page = visit("diff", ZOOMED)
    slides = page.evaluate("""Object.entries(JSON.parse(diff.dataset.decks))
        .filter(([name, deck]) => /v1.v[25]|v2.v3|v3.v4|v4.v5|v5.v3/.test(name))
        .flatMap(([name, deck]) => deck.map((_, index) => `${name}/${index + 1}`))""")
    is_below = """section => section
        .querySelector(".slide:not([hidden]) :is(.added, .removed)")
        .getBoundingClientRect().top
        > section.querySelector(".controls").getBoundingClientRect().top - 20"""
    assert len(slides) > 150
    for layout in ["One column", "Side by side"]:
        page.get_by_role("button", name=layout).click()
        assert where(page, slides, is_below) == []


# Presses Page Down through each deck, and gives the changed lines that were never seen.
CLICKER = """(decks) => decks.flatMap((deck) => {
    history.replaceState(null, "", "#" + deck);
    dispatchEvent(new Event("hashchange"));
    const [all, seen] = [new Set(), new Set()];
    for (let last; last !== location.hash + scrollY; ) {
        last = location.hash + scrollY;
        const top = Math.max(bar.getBoundingClientRect().bottom, 0);
        const controls = document.querySelector(".deck:not([hidden]) .controls");
        const bottom = Math.min(controls.getBoundingClientRect().top, innerHeight);
        const lines = ":not([hidden]) > .slide:not([hidden]) :is(.added, .removed)";
        for (const line of document.querySelectorAll(lines)) {
            const box = line.getBoundingClientRect();
            all.add(line);
            if (box.top >= top - 1 && box.bottom <= bottom + 1) seen.add(line);
        }
        const key = new KeyboardEvent("keydown", { key: "PageDown", bubbles: true });
        document.body.dispatchEvent(key);
    }
    const missed = [...all].filter((line) => !seen.has(line));
    return all.size ? missed.map((line) => deck + line.textContent) : [deck];
})"""


@pytest.mark.parametrize(
    "viewport", [PROJECTOR, {"width": 640, "height": 360}, PHONE], ids=str
)
def test_a_clicker_shows_every_changed_line_of_every_diff(visit, viewport):
    page = visit("diff", viewport)
    assert page.evaluate(CLICKER, DECKS) == []
    at, total = shown(page, "output").inner_text().split(" of ")
    assert at == total


# Notes the changed lines of the slide on show, and which can be seen. Gives the place.
LOOK = f"""() => {{
    const lines = ".slide:not([hidden]) :is(.added, .removed)";
    for (const line of diff.querySelectorAll(lines)) {{
        window.seen.set(line, window.seen.get(line) || ({IS_CLEAR})(line));
    }}
    return [location.hash, scrollY];
}}"""


@pytest.mark.parametrize("viewport", [PROJECTOR, SMALL], ids=str)
def test_a_mouse_that_stays_still_steps_through_a_whole_diff(visit, viewport):
    page = visit("diff/v2/v3/1", viewport)
    slides = slides_of(page, "diff/v2/v3")
    box = page.get_by_role("button", name="Next").bounding_box()
    page.evaluate("window.seen = new Map()")
    places = []
    while (place := page.evaluate(LOOK)) not in places:
        places.append(place)
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    assert page.url.endswith(f"#{slides[-1]}")
    assert len(places) > len(slides), "No slide was tall enough to scroll."
    missed = "[...seen].filter(([, was]) => !was).map(([line]) => line.textContent)"
    assert page.evaluate(missed) == []


def test_an_addition_is_routed_and_searched_and_its_script_runs(visit, tmp_path):
    script = "document.addEventListener('pagechange', e => window.saw = e.detail.id)"
    addition = Addition(
        sections='<section class="page" id="a/b"><h1>More</h1><p>xyzzy</p></section>',
        tail=f"<script>{script}</script>",
        policy={"script-src": [script_source(script)]},
    )
    (tmp_path / "more.html").write_text(document(addition), "utf-8")
    page = visit("search?q=xyzzy", file=tmp_path / "more.html")
    shown(page, ".results a").click()
    expect(shown(page, "h1")).to_have_text("More")
    assert page.evaluate("saw") == "a/b"
    assert page.locator("[data-slot=talk]").count() == len(LESSONS)


def test_text_stays_text(browser):
    lesson = (
        f"# {HOSTILE}\n\n{HOSTILE}\n\n`{HOSTILE}`\n\n```python\n{HOSTILE}\n```\n\n"
        f"```console\n$ {HOSTILE}\n```\n\n```sh\nx  # {HOSTILE}\n```\n\n"
        f'| ">{HOSTILE} |\n|-|\n| x |\n\n<details>\n<summary>{HOSTILE}</summary>\n\n'
        "![x](https://example.invalid/x.png) [y](javascript:alert(1))"
    )
    page = browser.new_page()
    page.set_content(rendered("a.md", lesson, []) + code.sentence(f"`{HOSTILE}`"))
    assert page.locator("img, script, [href]:not(.anchor)").count() == 0
    assert page.text_content("body").count(HOSTILE) == 9
    page.close()


def test_the_book_is_small_and_only_a_book_is_overwritten(book, tmp_path):
    assert book.stat().st_size < 2_500_000
    (tmp_path / "mine.html").write_text("mine")
    assert dispatch.main(["book", str(tmp_path / "mine.html")]) == 2
    assert (tmp_path / "mine.html").read_text() == "mine"
    assert dispatch.main(["book", str(tmp_path)]) == 2
    assert dispatch.main(["book", str(book)]) == 0
