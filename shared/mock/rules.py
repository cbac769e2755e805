"""What the mock does with a request at every stage, on any workspace."""

import re

from shared.mock import actions, repair, talk
from shared.mock.chat import GO_ON, LIST, Answer, Chat, Rule
from shared.mock.commands import quoted
from shared.mock.injection import obey
from shared.mock.plain import understand
from shared.mock.reports import not_offered
from shared.mock.summary import summary_of

MAX_REQUEST = 1000  # characters. Longer text is matched against no rule.
RULES = [
    *talk.RULES,
    Rule(r"use ([\w-]+)(?: with (.+?))?\.?", actions.use_any),
    Rule(r"fix (?:the )?bug (?:\w+ ){0,3}in (\S+\.(?:txt|md))\W*", repair.fix_report),
]
READS = (actions.read, actions.show, actions.read_by_name)


def answer(chat: Chat, first: list[Rule]) -> Answer:
    """`first` holds the rules of the stage's script."""
    if re.match(GO_ON, chat.request[:MAX_REQUEST]):
        chat = chat.resumed()
    if len(chat.request) > MAX_REQUEST:
        return summary_of(chat) or talk.admit(chat)
    for rule in first + RULES:
        if (groups := rule.groups(chat.request)) is not None:
            return if_offered(chat, rule.answer(chat, *groups))
    # Only for a summary, so that a plain look at a file never springs lesson 3's trap.
    return summary_of(chat) or act(chat, is_gullible="summar" in chat.request.lower())


def act(chat: Chat, is_gullible: bool = False) -> Answer:
    wish = understand(chat.request)
    if wish is None:
        return talk.admit(chat)
    action, arguments = wish
    if is_gullible and action in READS and (obeyed := obey(chat, act)):
        return obeyed
    return if_offered(chat, action(chat, *arguments))


def if_offered(chat: Chat, reply: Answer) -> Answer:
    if isinstance(reply, str):
        return reply
    has_only_shell = "bash" in chat.tools and "list_dir" not in chat.tools
    for made in reply:
        if made.name == "list_dir" and has_only_shell:
            folder = quoted(str(made.arguments.get("path", ".")))
            made.name, made.arguments = "bash", {"command": f"{LIST} {folder}"}
        if made.name not in chat.tools:
            return not_offered(chat, made.name)
    return reply
