"""Requests to run something: a command, a Python file, or the tests."""

import re
import shlex

from shared.mock import actions
from shared.mock.commands import python
from shared.mock.plain.words import (
    DESCRIPTION,
    HEDGE,
    QUOTED,
    THE_FILE,
    Wish,
    exact,
    fit,
    has,
    is_file,
    literal,
    others,
    trimmed,
    wish,
    words_of,
)
from shared.mock.repair import TEST_FILE, fix_test, run_test

SHELL_SYNTAX = r"[;&|<>$(){}\n]"
SCRIPT = r"(?!\./)\S+\.py"  # With a space in it, it may be a whole command.
PROSE = rf"^(?:{DESCRIPTION})|^\w+ (?:the|my) |\? | {HEDGE}(?:[ ,]|$)|^tests "
AND_REPORT = (
    r"(?i),? (?:and|then|to) (?:(?:tell|show|give) me|see|show) "
    r"(?:what|the (?:output|result)|its output|if|whether)[\w ']*[.?!]*$"
)
ABOUT_TESTS = (
    "the a my our this that it them its it's there's there is are so to and in for of "
    "with all any unit python project please can could you test tests suite failing "
    "fails fail failed failure failures broken red bug code pass passes passing green "
    "whatever what what's why out up figure find then again until one keeps still file"
)
FIXING = "fix repair debug solve sort"
RUNNING = "run rerun execute check do does see if whether tell me"


def tests(text: str) -> Wish | None:
    """The words may come in any order, but each must be one that we know."""
    words = words_of(text)
    rest = others(words, f"{ABOUT_TESTS} {FIXING} {RUNNING} make get")
    files = [literal(word) for word in rest if is_file(word)]
    test = next((name for name in files if re.match(TEST_FILE, name)), "")
    if len(files) < len(rest) or not (test or has(r"\btests?\b(?!\.\w)", text)):
        return None
    asks_how = has(r"^(?:what|why|do|does|is|are|whether)\b|\b(?:tell|if)\b", text)
    makes_pass = has(r"\b(?:make|get) (?!a )\S.*\b(?:pass|passing|green)\b", text)
    if makes_pass or others(words, FIXING) != words:
        return None if asks_how else wish(fix_test, test)
    if files != ([test] if test else []) or fit(r"run test .+|run python .+", text):
        return None
    asks = r"^(?:do|does|is|are|why)\b.*\b(?:pass|fail)|^(?:(?:re)?run|execute|check)\b"
    return wish(run_test, test) if has(asks, text) else None


def run(verb: str, rest: str) -> Wish | None:
    rest = re.sub(AND_REPORT, "", rest)
    rest = re.sub(r"(?i)^(?:the|this) (?:shell |following )?command:? ", "", rest)
    if has(SHELL_SYNTAX, rest) or has(r"^(?:echo|printf) ", rest):
        return wish(actions.run, literal(rest))
    rest = re.sub(r"(?i) in (?:the|a) (?:shell|terminal)$", "", trimmed(rest))
    rest = re.sub(r"(?i) as (?:the|its|an?) (?:name|argument)$", "", rest)
    given = r"(?:the )?(?:name |arguments? |arg )?"
    script = re.sub(r"(?i)^the (?:python )?(?:script|program) (?=\S+\.py)", "", rest)
    found = fit(rf"{THE_FILE}(?: script)?(?: (with {given})?(.+))?", script)
    if found and fit(SCRIPT, literal(found[1])):
        return run_file(literal(found[1]), found[3] or "", bool(found[2]))
    if fit(r"it|that", rest):
        return wish(actions.run_latest)
    if quoted := fit(rf"(?:the )?({QUOTED})(?: command)?", rest):
        return wish(actions.run, literal(quoted[1]))
    is_prose = has(PROSE, rest)
    return None if is_prose or not rest else wish(actions.run, literal(rest))


def run_file(path: str, words: str, is_introduced: bool) -> Wish | None:
    if not words or fit(r"python3?|no (?:name|arguments?)", words):
        return wish(actions.run, python(path))
    text = exact(words)
    if text is None or not (fit(rf"{QUOTED}|[\w-]+", words)):
        return None
    if not is_introduced and fit(r"twice|tomorrow|once|slowly", words):
        return None
    return wish(actions.run, f"{python(path)} {shlex.quote(text)}")


def bare_command(text: str) -> Wish | None:
    """A few commands that are typed with no verb, and are no English sentence."""
    known = r"pwd|pytest|git (?:status|diff|log)|ls -\w+|python3? \S+\.py(?: [A-Z]\w*)?"
    return wish(actions.run, literal(text)) if re.fullmatch(known, text) else None
