"""Drives the book as a learner would. The tests and the benchmark share it.

The browser is the one that CHROMIUM names, or else the Chromium on PATH.
"""

import contextlib
import os
import shutil

from playwright.sync_api import expect, sync_playwright

from shared.cli import dispatch, stages
from shared.course.lab.catalogue import all_labs

PATIENCE = 120_000  # ms: Python starts slowly on a busy machine
IDLE = ":is([data-state=message], [data-state=answer], [data-state=ended])"
NO_STORAGE = """Object.defineProperty(window, "localStorage", {
    get() { throw new DOMException("Access is denied.", "SecurityError"); } })"""


def built(tmp_path_factory, form):
    """Each form of the book is written once, for all the tests."""
    path = tmp_path_factory.getbasetemp() / form / "a book.html"
    flags = {"plain": [], "live": ["--live"]}[form]
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        assert dispatch.main(["book", *flags, str(path)]) == 0
    return path


@contextlib.contextmanager
def launched():
    names = [os.environ.get("CHROMIUM", "chromium"), "google-chrome"]
    path = next(filter(None, map(shutil.which, names)), None)
    assert path, "Install Chromium, or name it in CHROMIUM."
    expect.set_options(timeout=PATIENCE)  # It does not follow a context's timeout.
    with sync_playwright() as playwright:
        # No name resolves, so that the browser's own errands go nowhere.
        args = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=args)


class Reader:
    """One browser profile. `trouble` gathers errors, and requests for anything else."""

    def __init__(self, browser, url, first="", **options):
        """`first` is a script that runs before the page's own."""
        self.url, self.trouble = url, []
        self.context = browser.new_context(offline=url.startswith("file:"), **options)
        self.context.set_default_timeout(PATIENCE)
        self.context.on("request", self.note_request)
        self.page = self.context.new_page()
        self.page.add_init_script(first)
        self.answer, self.asked = "", []  # An answer of None cancels.
        self.page.on("dialog", self.reply)
        self.page.on("pageerror", lambda error: self.trouble.append(error))
        self.page.on("console", lambda message: self.trouble.append(message.text))

    def reply(self, dialog):
        self.asked.append(dialog.message)
        dialog.dismiss() if self.answer is None else dialog.accept(self.answer)

    def note_request(self, request):
        if not request.url.startswith((self.url, "data:", "blob:")):
            self.trouble.append(request.url)

    def go(self, address):
        self.page.goto(f"{self.url}#{address}")
        return self.page.locator(f'section[id="{address}"]')

    def drop(self, target, name, text):
        make = "([name, text]) => { const data = new DataTransfer();"
        make += " data.items.add(new File([text], name)); return data }"
        data = self.page.evaluate_handle(make, [name, text])
        target.dispatch_event("drop", {"dataTransfer": data})

    def wait_for_python(self):
        self.page.locator("html[data-python=ready]").wait_for(state="attached")

    def talk(self, stage):
        """A new conversation, with the command that the lesson starts with."""
        talk = Talk(self.go(f"{stage}/README.md").locator("[data-slot=talk]"))
        talk.part("command").fill(
            f"pinocchio {stage[:2]}{' chat.jsonl' * ('5' in stage)}"
        )
        return talk.press("reset")

    def own(self, number):
        """The sixth is the chapter on the wire."""
        pages = [*(f"{name}/README.md" for name in stages.NAMES), "docs/wire.md"]
        return Bench(self.go(pages[number - 1]).locator("[data-slot=own]"))

    def lab(self, name):
        return Bench(self.go(f"lab/{name}"))


class Box:
    def __init__(self, section, which=""):
        self.section, self.ROOT = section, self.ROOT + which
        self.root = section.locator(self.ROOT)
        self.wait()

    def wait(self):
        self.section.locator(self.ROOT + self.READY).wait_for()
        return self

    def part(self, name):
        return self.root.locator(f"[data-part={name}]")

    def press(self, name):
        self.part(name).click()
        return self.wait()


class Talk(Box):
    ROOT, READY = ".talk", IDLE

    def say(self, *lines):
        for line in lines:
            self.part("line").fill(line)
            self.press("send")
        return self.screen

    def choose(self, label):
        self.root.get_by_role("button", name=label, exact=True).click()
        return self.wait()

    def set(self, name, value):
        if name == "budget":
            self.part(name).fill(value)
            self.part(name).press("Enter")
        else:
            self.part(name).select_option(value)
        return self.wait()

    def file(self, name):
        self.choose("Files and session").part("files").select_option(name)
        return self.part("file").input_value()

    def create(self, name, reader):
        reader.answer = name
        return self.choose("Files and session").press("create")

    def save(self, name, text):
        self.file(name)
        self.part("file").fill(text)
        return self.press("save")

    @property
    def screen(self):
        return " ".join(self.part("screen").inner_text().split())


class Bench(Box):
    ROOT, READY = ".bench", "[aria-busy=false]"

    @property
    def text(self):
        return self.part("editor").evaluate("box => ace.edit(box).getValue()")

    @property
    def name(self):
        return self.section.get_attribute("id").removeprefix("lab/")

    @property
    def files(self):
        stored = f"JSON.parse(localStorage['pinocchio-lab:{self.name}']).files"
        return self.root.page.evaluate(stored)

    def solve(self):
        """Paste the solution over each file that differs, so it counts as one's own."""
        lab, mine = all_labs()[self.name], self.files
        for file, text in lab.solution().items():
            if text != mine[file]:
                self.part("tabs").get_by_role("button", name=file, exact=True).click()
                self.write(text)
        return self

    def write(self, text):
        self.part("editor").evaluate("box => ace.edit(box).selectAll()")
        self.paste(text)
        return self

    def replace(self, old, new):
        select = "(box, old) => ace.edit(box).find(old, {caseSensitive: true})"
        assert self.part("editor").evaluate(select, old), f"No {old!r} to replace."
        self.paste(new)

    def paste(self, text):
        self.part("editor").evaluate("(box, text) => ace.edit(box).onPaste(text)", text)

    def copy(self, label, action="Open"):
        """The newest with that label."""
        self.part("copies").evaluate("fold => (fold.open = true)")
        row = self.part("copies").locator("li").filter(has_text=label).first
        row.get_by_role("button", name=action).click()
        return self.wait()

    @property
    def report(self):
        return self.part("report").inner_text()

    def check(self):
        return self.press("check").report

    def talk(self):
        self.press("talk")
        return Talk(self.section)
