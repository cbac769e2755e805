"""Turns the requests of any agent into a session that `trace` can read.

Each request repeats the last one, so only what is new in it is written. Where it does
not repeat the last one, the agent has compacted, and a line says what it kept.
"""

import json
import threading
from dataclasses import dataclass
from typing import IO

from shared.llm import Message
from shared.llm.usage import NAMES, Counts, counts, in_words
from shared.schema import Json
from shared.text import count

FIELDS = {"role", "content", "tool_calls", "tool_call_id", "usage", "cut_short"}
FIELDS |= {"reasoning_content", "reasoning"}
NO_SUMMARY = "(The agent changed or dropped some earlier messages.)"


@dataclass
class InView:
    gist: int
    place: int  # how many messages had been written before this one


class Recorder:
    """`add` is told of each reply. It needs no thread, and may be called from any."""

    def __init__(self, file: IO[bytes], secret: str = "") -> None:
        self.file, self.secret = file, secret
        self.requests, self.totals = 0, Counts(dict.fromkeys(NAMES))
        self.view: list[InView] = []  # the last request's messages, and its reply
        self.seen: set[int] = set()
        self.written, self.has_tools, self.summary = 0, False, ""
        self.lock = threading.Lock()

    def add(self, body: Json, messages: list[Message], reply: Message) -> None:
        with self.lock:
            if not self.file.closed:  # A slow reply can outlast the run.
                self.record(offers_tools(body), messages, reply)
                self.file.flush()

    def tally(self) -> str:
        tokens = in_words(self.totals) or "the server counted none"
        return f"Tokens in {count(self.requests, 'request')}: {tokens}."

    def record(self, has_tools: bool, messages: list[Message], reply: Message) -> None:
        if self.has_tools and not has_tools:  # as for a summary
            self.summary = reply["content"].strip()
            self.write({"type": "aside", "usage": reply.get("usage", {})})
        else:
            self.has_tools = has_tools
            for prompt in messages if not self.written else []:
                if prompt["role"] == "system":
                    self.write({"role": "system", "content": prompt["content"]})
            self.follow([m for m in messages if m["role"] != "system"])
            self.append(reply)
        self.requests += 1
        for name, tokens in counts(reply.get("usage")).items():
            if tokens is not None:
                self.totals[name] = (self.totals[name] or 0) + tokens

    def follow(self, messages: list[Message]) -> None:
        gists, old = list(map(gist_of, messages)), [each.gist for each in self.view]
        if old and gists[: len(old) - 1] == old[:-1] and gists[: len(old)] != old:
            old.pop()  # The agent did not keep the last reply.
            self.view.pop()
        known = len(old)
        if gists[:known] != old:
            known = self.compact(messages, gists, old)
        said = [n for n, message in enumerate(messages) if message["role"] == "user"]
        for index, message in enumerate(messages[known:], known):
            # These are not from this run, or the agent wrote them itself.
            is_copy = not self.requests and index < max(said, default=0)
            self.append(message, is_copy or message["role"] == "assistant")

    def compact(self, messages: list[Message], gists: list[int], old: list[int]) -> int:
        """Write what took the place of the old view. Returns where the new begins."""
        start, size = overlap(old, gists)
        if not size:  # Nothing was kept, so the head ends with the summary, if any.
            found = [self.summary and self.summary in m["content"] for m in messages]
            known = [n for n, gist in enumerate(gists) if found[n] or gist in self.seen]
            start = min(max(known, default=-1) + 1, len(messages) - 1)
        head = zip(messages[:start], gists, strict=False)
        texts = [message["content"] for message, gist in head if gist not in self.seen]
        kept = self.view[len(old) - size :]
        summary = "\n\n".join(texts).strip() or self.summary or NO_SUMMARY
        keep = self.written - kept[0].place if kept else 0
        entry = {"type": "compaction", "summary": summary, "request": "", "keep": keep}
        self.write(entry | {"summarised": len(old) - size})
        self.view = [InView(gist, self.written - keep) for gist in gists[:start]] + kept
        self.seen.update(gists[:start])
        self.summary = ""
        return start + size

    def append(self, message: Message, is_copy: bool = False) -> None:
        line = {name: value for name, value in message.items() if name in FIELDS}
        self.write(line | {"copy": True} if is_copy else line)
        self.view.append(InView(gist_of(message), self.written))
        self.seen.add(self.view[-1].gist)
        self.written += 1

    def write(self, entry: Json) -> None:
        line = json.dumps(entry)
        if self.secret:  # The agent may have read it from a file.
            line = line.replace(json.dumps(self.secret)[1:-1], "[key]")
        self.file.write(line.encode() + b"\n")


def offers_tools(body: Json) -> bool:
    return bool(body.get("tools")) and body.get("tool_choice") != "none"


def gist_of(message: Message) -> int:
    """It does not change if the agent trims a reply, or repairs its calls."""
    calls = tuple(call["id"] for call in message.get("tool_calls", []))
    text = "" if calls else message["content"].strip()
    return hash((message["role"], text, calls, message.get("tool_call_id")))


def overlap(old: list[int], new: list[int]) -> tuple[int, int]:
    """Where the longest end of `old` stands in `new`, and how long it is."""
    best = 0, 0
    for end in range(1, len(new) + 1):
        size, most = 0, min(end, len(old))
        while size < most and new[end - 1 - size] == old[-1 - size]:
            size += 1
        if size > best[1]:
            best = end - size, size
    return best
