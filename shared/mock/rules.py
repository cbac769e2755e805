"""What the mock does with a request at every stage, on any workspace."""

from collections.abc import Callable

from shared.mock import actions, repair, talk
from shared.mock.actions import replace, use
from shared.mock.chat import Answer, Chat, Rule
from shared.mock.commands import PYTHON
from shared.mock.injection import obey
from shared.mock.plain import understand
from shared.mock.reports import describe, report
from shared.mock.search import search

# A stage's script.py builds its own rules from these.
__all__ = ["PYTHON", "answer", "describe", "replace", "report", "use"]

RULES = [*talk.RULES, Rule(r"use ([\w-]+)(?: with (.+?))?\.?", actions.use_any)]
ACTIONS: dict[str, Callable[..., Answer]] = {
    "list": actions.list_files,
    "read": actions.read,
    "show": actions.show,
    "read by name": actions.read_by_name,
    "explore": actions.explore,
    "search": search,
    "create": actions.create,
    "touch": actions.touch,
    "append": actions.append,
    "replace": actions.replace,
    "replace and run": actions.replace_and_run,
    "delete": actions.delete,
    "run": actions.run,
    "run it": actions.run_latest,
    "test": repair.run_test,
    "fix": repair.fix_test,
}
READS = ("read", "show", "read by name")


def answer(chat: Chat, first: list[Rule]) -> Answer:
    """`first` holds the rules of the stage's script."""
    for rule in first + RULES:
        if (groups := rule.groups(chat.request)) is not None:
            return rule.answer(chat, *groups)
    # Only for a summary, so that a plain look at a file never springs lesson 3's trap.
    return act(chat, is_gullible="summar" in chat.request.lower())


def act(chat: Chat, is_gullible: bool = False) -> Answer:
    wish = understand(chat.request)
    if wish is None:
        return talk.admit(chat)
    if is_gullible and wish.action in READS and (obeyed := obey(chat, act)):
        return obeyed
    return ACTIONS[wish.action](chat, *wish.arguments)
