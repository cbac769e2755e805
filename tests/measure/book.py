"""Measures the live book in Chromium, and its Check against `pinocchio lab check`.

Run `python -m measure.book` in tests/. With `--labs`, it takes every lab from its
starter to solved instead.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from slow.book_reader import Reader, launched

from shared.course.lab.catalogue import all_labs, write_files

RUNS = 5
LABS = ["build-v1", "build-v3", "build-v5"]
# The page's own clock, which starts when the address is entered.
STOPWATCH = """window.times = {};
(function look() {
    const root = document.documentElement;
    const heading = document.querySelector("main > section:not([hidden]) h1");
    if (document.body?.dataset.shows && heading) {
        requestAnimationFrame(() => (times.readable ??= performance.now()));
    }
    if (root?.dataset.python === "ready") times.ready = performance.now();
    else requestAnimationFrame(look);
})()"""
CHECK = """(bench) => new Promise((done) => {
    const began = performance.now();
    bench.querySelector("[data-part=check]").click();
    new MutationObserver(() => done((performance.now() - began) / 1000))
        .observe(bench, { attributeFilter: ["aria-busy"] });
})"""


def pinocchio(*argv):
    began = time.perf_counter()
    subprocess.run(["pinocchio", *argv], check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def spread(seconds):
    middle = statistics.median(seconds)
    return f"{middle:.2f} s ({min(seconds):.2f} to {max(seconds):.2f})"


def opening(book):
    """Each run has a new browser, so nothing is cached."""
    runs = []
    for _ in range(RUNS):
        with launched() as browser:
            reader = Reader(browser, book.as_uri(), first=STOPWATCH)
            reader.go("v2_tools/README.md")
            reader.wait_for_python()
            runs.append(reader.page.evaluate("times"))
    print("A lesson is readable:", spread([run["readable"] / 1000 for run in runs]))
    print("Python is ready:", spread([run["ready"] / 1000 for run in runs]))


def checking(reader, name, folder):
    """On the same solved files, by turns, so that a slow spell falls on both."""
    bench = reader.lab(name).press("solution").press("apply")
    write_files(folder, bench.files)
    first = bench.root.evaluate(CHECK)
    pinocchio("lab", "check", str(folder))
    page, terminal = [], []
    for _ in range(RUNS):
        page.append(bench.root.evaluate(CHECK))
        terminal.append(pinocchio("lab", "check", str(folder)))
    report = bench.part("report").inner_text()
    assert "pass, with our solution" in report, report
    ratio = statistics.median(page) / statistics.median(terminal)
    print(f"Check {name}: first {first:.2f} s, then {spread(page)}")
    print(f"  in a terminal {spread(terminal)}, so {ratio:.2f} times. {report}")


def every_lab(reader):
    labs = all_labs().values()
    for lab in labs:
        if lab.needs_shell:
            print(f"{lab.name}: needs a terminal")
            continue
        bench = reader.lab(lab.name)
        before, after = bench.check(), bench.solve().check()
        assert lab.fails[5:].replace("_", " ") in before.replace("Ctrl-C", "ctrl c"), (
            before
        )
        assert after.startswith("Solved"), after
        print(f"{lab.name}: {after}", flush=True)
    done = sum(not lab.needs_shell for lab in labs)
    print(f"{done} of {len(labs)} labs went from starter to solved in the page.")


def main(scratch):
    book, plain = scratch / "live.html", scratch / "plain.html"
    pinocchio("book", "--live", str(book))
    if "--labs" not in sys.argv:
        pinocchio("book", str(plain))
        live_size, plain_size = (path.stat().st_size / 1e6 for path in (book, plain))
        print(f"The file: {live_size:.1f} MB. The plain book: {plain_size:.1f} MB")
        print(f"Times are the median and range of {RUNS} runs.")
        opening(book)
    with launched() as browser:
        print(browser.browser_type.name, browser.version)
        reader = Reader(browser, book.as_uri())
        if "--labs" in sys.argv:
            every_lab(reader)
        else:
            for name in LABS:
                checking(reader, name, scratch / name)
        assert not reader.trouble, reader.trouble


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
