"""Telling when a small model's change has gone wrong, and which files it was about.

Everything here is worked out from the messages, so it holds after a resume too.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from shared.files.outline import names_from
from shared.llm.messages import Message, ToolCall, new_call
from shared.llm.missing_calls import (
    CHANGES,
    STOPPED,
    only_looked,
    results_of,
    this_turn,
    was_ordered,
)
from shared.llm.outgoing import is_object

# Starts the id of a call that the client makes in the model's place. Words would not do
# as the mark, because a model imitates what it finds in its history.
OWN = "own"
MAX_FILES, MAX_LINES = 4, 150
NOTE = re.compile(r"\n?\[You have made [^\n]*\]\Z")
MORE = re.compile(r"^\[There are \d+ lines\.|\[line cut here\]$", re.MULTILINE)


@dataclass
class Work:
    """What a turn has done since it last changed anything."""

    request: str
    project: list[str]  # the files that the system prompt lists
    tried: set[str] = field(default_factory=set)  # It is no use reading these again.
    texts: dict[str, str] = field(default_factory=dict)  # of the files read whole
    targets: list[str] = field(default_factory=list)  # of the changes that failed
    is_stuck: bool = False  # The first change has just failed, or we have just read.

    def unread(self, *first: str) -> list[str]:
        """The files to change, and any that the request or a file read mentions.

        With none of those to go on, all the files of a very small project.
        """
        text = "\n".join([self.request, *self.texts.values()])
        words = set(re.findall(r"[\w-]+", text.lower()))
        named = [n for n in self.project if PurePosixPath(n).stem.lower() in words]
        is_lost = not named and not set(self.targets) & set(self.project)
        if is_lost and len(self.project) <= MAX_FILES:
            named = self.project
        paths = dict.fromkeys([*first, *self.targets, *named])
        room = max(MAX_FILES - len(self.tried), len(first))
        return [path for path in paths if path and path not in self.tried][:room]


def work_in(messages: Sequence[Message]) -> Work | None:
    """None if the model should be left alone.

    We help once in a turn, and not after a no. A follow-up as short as "go on" means
    nothing without the calls before it, which a rewrite does not see.
    """
    turn = this_turn(messages)
    before = messages[: len(messages) - len(turn)]
    if not before or (before[2:] and len(before[-1]["content"].split(None, 4)) < 4):
        return None
    project = names_from(messages[0]["content"])
    work = Work(before[-1]["content"], project)
    missed: Message | None = None
    for reply, call, result in results_of(turn):
        name, path = call["function"]["name"], path_of(call)
        is_ours = call["id"].startswith(OWN)
        if STOPPED.match(result) or (is_ours and name in CHANGES):
            return None
        if not only_looked(call, result):
            work, missed = Work(work.request, project), None
        elif name == "read_file":
            note_read(work, call, result, is_ours)
        elif name in CHANGES:
            work.targets.append(path)
        if is_ours or (name in CHANGES and work.targets):
            missed = missed or reply
        work.is_stuck = reply is missed or is_ours
    return work


def note_read(work: Work, call: ToolCall, result: str, is_ours: bool) -> None:
    is_from_the_top = str(arguments_of(call).get("offset")) in ("None", "0", "1")
    if is_from_the_top and not result.startswith("error:") and not MORE.search(result):
        work.texts[path_of(call)] = NOTE.sub("", result)
    if is_ours or path_of(call) in work.texts:
        work.tried.add(path_of(call))


def blind_changes(reply: Message, messages: Sequence[Message]) -> list[str]:
    """The files that a reply would change unseen, when it was told to change some."""
    seen = {
        path_of(call)
        for _, call, result in results_of(messages)
        if call["function"]["name"] == "read_file" or not result.startswith("error:")
    }
    unseen = set(names_from(messages[0]["content"])) - seen
    calls = reply.get("tool_calls", [])
    changed = [path_of(call) for call in calls if call["function"]["name"] in CHANGES]
    return [path for path in changed if path in unseen and was_ordered(messages)]


def reading(paths: list[str]) -> Message:
    calls = [new_call("read_file", path=path, limit=MAX_LINES) for path in paths]
    return own_reply("I will read first.", calls)


def own_reply(text: str, calls: list[ToolCall]) -> Message:
    for call in calls:
        call["id"] = OWN + call["id"][len(OWN) :]
    return Message(role="assistant", content=text, tool_calls=calls)


def path_of(call: ToolCall) -> str:
    return str(arguments_of(call).get("path", "")).removeprefix("./")


def arguments_of(call: ToolCall) -> dict[str, object]:
    text = call["function"]["arguments"]
    arguments = json.loads(text) if is_object(text) else {}
    return {name.lower(): value for name, value in arguments.items()}
