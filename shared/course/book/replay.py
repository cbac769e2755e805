"""Each stage's demo, run for real, as slides: the screen, the history, the view."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any

from rich.console import Console

from shared.cli import stages
from shared.course.book import conversation
from shared.course.book.deck import deck_section
from shared.course.demo import script_of
from shared.course.player import play
from shared.llm import tool_result, user
from shared.text import count
from shared.ui.base import Event
from shared.ui.drawing import PROMPT
from shared.ui.terminal import Screen

OFF_SCREEN = ("start", "wire_request", "wire_reply", "reasoning")


@dataclass
class Replay:
    """What the agent holds, worked out from its events."""

    history: list[Mapping[str, Any]] = field(default_factory=list)
    saved: list[Mapping[str, Any]] = field(default_factory=list)
    sent: list[Mapping[str, Any]] = field(default_factory=list)
    tools: list[Mapping[str, Any]] = field(default_factory=list)
    request: str = "No request yet"  # the heading above `sent`
    summary: str = ""
    summarised: int = 0  # messages at the start of the history that are out of view
    requests: int = 0
    # The rows of earlier slides. Any other row is highlighted as new.
    seen: set[tuple[str, str, int]] = field(default_factory=set)

    def follow(self, event: Event) -> str:
        """Take in one event. If it deserves a slide, return the caption."""
        match event:
            case {"type": "run"}:
                return str(event["caption"])
            case {"type": "typed", "text": str(text)} if event["prompt"] == PROMPT:
                if not text.startswith("/"):
                    self.history.append(user(text))
                    return "You type, and your line joins the history."
            case {"type": "wire_request", "body": body}:
                self.sent, self.tools = body["messages"], body.get("tools", [])
            case {"type": "request"}:
                return self.follow_request(event["quiet"])
            case {"type": "reply", "quiet": True, "message": message}:
                self.summary = message["content"]
            case {"type": "reply", "quiet": False, "message": message}:
                self.history.append(message)
                asks = "tool_calls" in message
                return "The model asks for a tool." if asks else "The model answers."
            case {"type": "question"}:
                return "The gate asks. Nothing runs until you answer."
            case {"type": "result"}:
                self.history.append(tool_result(event["id"], event["text"]))
                return "The call's result joins the history."
            case {"type": "compaction"}:
                self.summarised += event["summarised"]
                self.history.append({"summary": self.summary})
                return (
                    f"The reply to request {self.requests} is a summary of "
                    f"{count(event['summarised'], 'message')}. It joins the history, "
                    f"and takes the next request from {event['before']:,} tokens "
                    f"to {event['after']:,}."
                )
            case {"type": "context"}:
                return "/context shows what fills the view."
            case {"type": "killed"}:
                self.saved, self.history, self.sent = self.history, [], []
                self.tools, self.request = [], Replay.request
                return "The process is killed, and its list is gone."
            case {"type": "session", "count": int(loaded)} if loaded:
                self.history = self.saved[:loaded]
                return f"It loads {count(loaded, 'message')} from the file."
        return ""

    def follow_request(self, is_for_summary: bool) -> str:
        self.requests += 1
        self.request = f"Request {self.requests}"
        if is_for_summary:
            self.request += ", for a summary"
            return f"Request {self.requests} asks for a summary of the older half."
        what = count(len(self.sent), "message")
        what += f" and {count(len(self.tools), 'tool')}" if self.tools else ""
        caption = f"Request {self.requests} sends {what}."
        for message in filter(self.is_only_sent, self.sent):
            if message["role"] == "tool":
                caption += " A call has no result in the history, so one is made up."
            elif message["role"] == "assistant":
                # The note on an interrupted turn has no event of its own.
                note = {"role": "assistant", "content": message["content"]}
                self.history.insert(-1, note)
        return caption

    def slide(self, caption: str, screen: str) -> str:
        history = self.rows("history", self.history, self.summarised)
        sent = self.rows("sent", self.sent, 0)
        if self.tools:
            state = "fresh" if self.is_new(("tools", "", 0)) else ""
            sent = conversation.tools(self.tools, state) + sent
        return (
            f'<h2>{escape(caption)}</h2><div class="panels">'
            f'<div class="screen"><h3>Screen</h3>'
            f'<pre tabindex="0">{escape(screen)}</pre></div>'
            f'<div class="history"><h3>History ({len(self.history)})</h3>'
            f'<ol class="messages">{history}</ol></div>'
            f'<div class="view"><h3>{self.request}</h3>'
            f'<ol class="messages">{sent}</ol></div></div>'
        )

    def rows(self, panel: str, entries: list[Mapping[str, Any]], out: int) -> str:
        """The first `out` messages are shown as summarised."""
        html, texts, messages = "", [], 0
        for entry in entries:
            texts.append(text := conversation.message(entry))
            is_new = self.is_new((panel, text, texts.count(text)))
            messages += "role" in entry
            state = "out" if "role" in entry and messages <= out else ""
            is_open = is_new and (panel == "history" or self.is_only_sent(entry))
            html += conversation.message(entry, "fresh" if is_new else state, is_open)
        return html

    def is_only_sent(self, message: Mapping[str, Any]) -> bool:
        """Whether a request is the first place where this message can be read."""
        if message["role"] == "system":
            return self.requests == 1
        return message["content"] not in [each.get("content") for each in self.history]

    def is_new(self, row: tuple[str, str, int]) -> bool:
        is_new = row not in self.seen
        self.seen.add(row)
        return is_new


def slides_of(stage: Path) -> Iterator[str]:
    output, replay = io.StringIO(), Replay()
    screen = Screen(Console(file=output, width=42, force_terminal=False))
    runs = [replace(run, flags=[*run.flags, "--wire"]) for run in script_of(stage)]
    for event in play(stage, runs):
        if event["type"] == "run":
            event["command"].remove("--wire")
        if event["type"] not in OFF_SCREEN:
            screen.show(event)
        if caption := replay.follow(event):
            yield replay.slide(caption, output.getvalue().rstrip())


def replay_section() -> str:
    slides: list[str] = []
    decks = {}
    for stage in stages.STAGES:
        first = len(slides)
        slides += slides_of(stage)
        decks[f"replay/{stage.name[:2]}"] = list(range(first, len(slides)))
    return deck_section("replay", ["Stage"], decks, slides)
