"""Plain requests. The verb picks a reader, which must account for the other words.

A request has to begin with its verb, so "don't delete x" and "how would I delete x?"
reach no reader that could delete anything. When in doubt, a reader returns None.
"""

import re
from collections.abc import Callable

from shared.mock.actions import create, replace, replace_and_run, run
from shared.mock.chat import OPENING
from shared.mock.plain import changing, looking, running
from shared.mock.plain.words import THE_FILE, Wish, fit, has, masked, trimmed

Reader = Callable[[str, str], Wish | None]  # takes the verb, and the words after it

VERBS: dict[Reader, str] = {
    looking.search: (
        "search|find|grep|locate|look|scan|check|where|where's|which|what|show|list"
        "|is|are|does|do"
    ),
    looking.look: (
        "list|ls|dir|read|open|explain|describe|summari[sz]e|summary|review|check"
        "|show|cat|print|display|view|see|look|(?:take|have) a look|pull up|bring up"
        "|tell|give|what|what'?s|which|how|walk|are there"
    ),
    changing.create: "write|overwrite|create|make|new|add|generate|touch|need|want",
    changing.store: "write|save|append|add|put|stick",
    changing.change: (
        "replace|change|swap|switch|substitute|rename|update|edit|modify|make|set|use"
    ),
    changing.delete: "delete|remove|erase|rm|del|trash|get rid of|throw away",
    running.run: "run|execute|launch|try running",
}
HARMLESS = ("list", "read", "open", "show", "search", "find", "explain", "what")
# Verbs that begin a second action, when they follow "and" or "then".
ACTS = (
    "list|read|open|show|search|find|write|create|make|add|append|save|replace|change"
    "|edit|update|rename|move|copy|delete|remove|erase|run|execute|fix|commit|push"
)
SECOND_ACTION = rf"(?:\b(?:and|then|also)|[,.]) +(?:{ACTS})\b|\band then\b"
THEN_RUN = r"(.+?),? (?:and then|then|and) run it[.?!]*"


def understand(request: str) -> Wish | None:
    text = masked(request).replace("\u2019", "'")
    text = re.sub(r"^\w+", without_typo, re.sub(rf"(?i)^{OPENING}", "", text))
    if about_tests := running.tests(text):
        return about_tests
    if found := fit(THEN_RUN, text):
        edit = one_action(found[1])
        if edit and edit.action == replace:
            return Wish(replace_and_run, edit.arguments)
        return None
    return one_action(text) or running.bare_command(text)


def without_typo(found: re.Match[str]) -> str:
    """Letters in the wrong order. We guess only at a verb that changes nothing."""
    word = found[0].lower()
    same = [v for v in HARMLESS if v[0] == word[0] and sorted(v) == sorted(word)]
    return same[0] if same else found[0]


def one_action(text: str) -> Wish | None:
    text = verb_first(text)
    for reader, verbs in VERBS.items():
        found = fit(rf"({verbs})(?::?\s+(.*)|[.?!]*)", text)
        if not found:
            continue
        verb, rest = found[1].lower(), found[2] or ""
        result = reader(verb, rest)
        if result and not is_two_actions(result, rest):
            return result
    return None


def is_two_actions(first: Wish, rest: str) -> bool:
    if first.action == create:  # Its reader has accounted for "and save it as".
        return has(SECOND_ACTION, masked(first.arguments[1]))
    is_script = first.action == run and has(running.SHELL_SYNTAX, rest)
    return not is_script and has(SECOND_ACTION, re.sub(running.AND_REPORT, "", rest))


def verb_first(text: str) -> str:
    """Reword "in FILE, change A to B" and "edit FILE to change A to B"."""
    lead = r"(?:in|inside|edit|update|modify|open)"
    link = r"[,:]? (?:and |to |by |so that you )?"
    verb = r"(replac|chang|swap|switch|renam|remov|delet|find|search)(?:e|p?ing)?"
    found = fit(rf"{lead} {THE_FILE}{link}{OPENING}{verb} (.+)", trimmed(text))
    if not found:
        return text
    path, stem, rest = found.groups()
    ending = "e" if stem[-1] in "cgmvt" else ""
    return f"{stem}{ending} {rest} in {path}"
