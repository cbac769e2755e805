"""Each stage's demo, run for real, as slides: the screen, the history, the view."""

import io
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from typing import Any

from rich.console import Console

from shared.cli import stages
from shared.course.book.diffs import deck_section
from shared.course.demo import script_of
from shared.course.player import play
from shared.llm import tool_result, user
from shared.text import count
from shared.ui.base import Event
from shared.ui.drawing import PROMPT, message_row
from shared.ui.terminal import Screen

OFF_SCREEN = ("start", "wire_request", "wire_reply", "reasoning")


@dataclass
class Replay:
    """What the agent holds, worked out from its events."""

    history: list[Mapping[str, Any]] = field(default_factory=list)
    saved: list[Mapping[str, Any]] = field(default_factory=list)
    sent: list[Mapping[str, Any]] = field(default_factory=list)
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
                    return "You type, and the history grows by one."
            case {"type": "wire_request"}:
                self.sent = event["body"]["messages"]
            case {"type": "request"}:
                self.requests += 1
                what = count(event["messages"], "message")
                what = "the older half, to be summarised" if event["quiet"] else what
                return f"Request {self.requests} sends {what}."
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
                what = count(event["summarised"], "message")
                self.history.append({"summary": f"stands in for {what}"})
                sizes = f"{event['before']:,} to {event['after']:,} tokens"
                return f"The view shrinks from {sizes}. The history stays."
            case {"type": "context"}:
                return "/context shows what fills the view."
            case {"type": "killed"}:
                self.saved, self.history, self.sent = self.history, [], []
                return "The process is killed, and its list is gone."
            case {"type": "session", "count": int(loaded)} if loaded:
                self.history = self.saved[:loaded]
                return f"It loads {count(loaded, 'message')} from the file."
        return ""

    def slide(self, caption: str, screen: str) -> str:
        history = self.rows("history", self.history, self.summarised)
        sent = self.rows("sent", self.sent, 0)
        return (
            f'<article class="slide"><h2>{escape(caption)}</h2><div class="panels">'
            f'<div class="screen"><h3>Screen</h3>'
            f'<pre tabindex="0">{escape(screen)}</pre></div>'
            f'<div class="history"><h3>History ({len(self.history)})</h3>'
            f'{history}</div><div class="view">'
            f"<h3>Last request ({len(self.sent)})</h3>{sent}</div></div></article>"
        )

    def rows(self, panel: str, entries: list[Mapping[str, Any]], out: int) -> str:
        """The first `out` messages are shown as summarised."""
        items, texts, messages = "", [], 0
        for entry in entries:
            _, (role, _), (text, _) = message_row("", entry, 300)
            role, text = escape(role.strip()), escape(text)
            texts.append(text)
            row = (panel, text, texts.count(text))
            messages += "role" in entry
            state = "out" if "role" in entry and messages <= out else ""
            state += "" if row in self.seen else " fresh"
            self.seen.add(row)
            items += f'<li class="{role} {state}" title="{text}">'
            items += f"<b>{role}</b> {text}</li>"
        return f'<ol tabindex="0">{items}</ol>'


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
