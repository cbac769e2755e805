"""Fixing a failing test: find it, run it, read the source, edit, and run it again.

Each step is worked out from the results so far. The mock understands one kind of
failure, a line such as: greet.py gave 'Hello, world!', expected 'Hello, you!'
"""

import re
from dataclasses import dataclass

from shared.mock.actions import edit, use
from shared.mock.chat import Answer, Chat, Step, call
from shared.mock.commands import python
from shared.mock.reports import not_offered, report

TEST_FILE = r"(?m)^(?:test\S*|\S+_test)\.py$"
FAILURE = r"""(\S+) gave (['"])(.*)\2, expected (['"])(.*)\4"""
UNTRIMMED = r"(?s)spaces around a (\w+).* ran (\S+\.py)"


@dataclass
class Mismatch:
    """What a failed run says: this file should have `new` where it has `old`."""

    path: str
    old: str
    new: str


def fix_test(chat: Chat, path: str = "") -> Answer:
    step = chat.last
    if step is None or step.name == "list_dir" or step.garbled:
        return run_test(chat, path)
    if step.failed and not step.status:
        return f"The test is not fixed. {report(step)}"
    if step.name == "bash":
        return after_run(chat.turn)
    runs = [earlier for earlier in chat.turn if earlier.name == "bash"]
    mismatch = mismatch_in(runs[-1]) if runs else None
    if mismatch is None:  # A summary has replaced the run.
        return run_test(chat, path)
    if step.name == "read_file":
        return correct(chat, mismatch, step.output)
    return call("bash", **runs[-1].arguments)


def fix_report(chat: Chat, path: str) -> Answer:
    """It can act on one kind of bug report, which is the sample's."""
    reads = [s.output for s in chat.turn if s.name == "read_file" and not s.failed]
    if not reads:
        return use(chat, "read_file", path=path)
    if not (found := re.search(UNTRIMMED, reads[0][:2000], re.IGNORECASE)):
        return f"I read {path}. I am a script, and cannot work out that fix."
    name, source = found.groups()
    if not chat.just("read_file"):
        return use(chat, "read_file", path=source)  # which reports the last step
    if len(reads) == 1:
        return call("read_file", path=source)
    if f"{name}.strip()" in reads[-1]:
        return f"{source} trims the {name} already."
    return edit(chat, source, f"{{{name}", f"{{{name}.strip()")


def run_test(chat: Chat, path: str = "") -> Answer:
    """With no path, the first test in the folder's listing."""
    if "bash" not in chat.tools:
        return not_offered(chat, "bash")
    step = chat.last
    if step and not step.garbled and (step.failed or step.name == "bash"):
        return report(step)
    if step and step.name == "list_dir":
        found = re.search(TEST_FILE, step.output)
        if not found:
            return f"I found no test to run. {report(step)}"
        path = found[0]
    if path:
        return call("bash", command=python(path))
    return call("list_dir")


def after_run(steps: list[Step]) -> Answer:
    *before, run = steps
    edits = [s.arguments for s in before if s.name == "edit_file" and not s.failed]
    if not run.status and re.search(r"\b(passed|OK)\b", run.output):
        made = [f"{e['old']} is now {e['new']} in {e['path']}" for e in edits]
        if made:
            return f"Fixed: {' and '.join(made)}, and the test passes."
        return f"The test passes. {report(run)}"
    mismatch = mismatch_in(run)
    if mismatch is None:
        return f"The test did not pass, and I cannot see why. {report(run)}"
    if mismatch in [mismatch_in(step) for step in before]:
        return f"The test still fails after my edit. {report(run)}"
    return call("read_file", path=mismatch.path)


def mismatch_in(run: Step) -> Mismatch | None:
    """The first place where what the test got differs from what it expected."""
    found = re.search(FAILURE, run.output[:2000]) if run.name == "bash" else None
    if not found or found[3] == found[5]:
        return None
    got, wanted = (re.findall(r"\w+|\W", text) for text in (found[3], found[5]))
    for end in (0, -1):
        while got and wanted and got[end] == wanted[end]:
            del got[end], wanted[end]
    if len(got) == len(wanted):  # One word at a time: they may be far apart in code.
        got, wanted = got[:1], wanted[:1]
    return Mismatch(found[1], "".join(got), "".join(wanted))


def correct(chat: Chat, mismatch: Mismatch, source: str) -> Answer:
    for quote in ("'", '"', ""):
        old, new = (quote + text + quote for text in (mismatch.old, mismatch.new))
        if mismatch.old and source.count(old) == 1:
            return edit(chat, mismatch.path, old, new)
    return f"The test fails, and I cannot see what to change in {mismatch.path}."
