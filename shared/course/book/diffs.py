"""The diff between any two stages, as two columns, one hunk to a slide."""

import functools
import json
from html import escape
from itertools import product

from shared.cli import stages
from shared.course import changes
from shared.course.book.pages import coloured, sentence
from shared.course.changes import Hunk, Line

KINDS = {"+": "added", "-": "removed", " ": "same"}
SAME = '<article class="slide"><h2>Choose two different stages.</h2></article>'
lines_of = functools.cache(coloured)


def diff_section() -> str:
    slides: dict[str, int] = {}  # Many pairs of stages share a hunk. It is stored once.
    decks: dict[str, list[int]] = {}
    for a, b in product(stages.STAGES, repeat=2):
        deck = decks[f"diff/{a.name[:2]}/{b.name[:2]}"] = []
        for change in changes.changes(a, b):
            for hunk in changes.hunks(change):
                said = changes.sentence_for(hunk, stages.number_of(b)) if a < b else ""
                deck.append(slides.setdefault(slide(hunk, said), len(slides)))
        if not deck:
            deck.append(slides.setdefault(SAME, len(slides)))
    return deck_section("diff", ["From", "to"], decks, list(slides))


def deck_section(
    name: str, labels: list[str], decks: dict[str, list[int]], slides: list[str]
) -> str:
    """Slides, and the controls that book.js brings to life. Replays use it too."""
    links = "".join(f'<a data-stage="{s[:2]}">{s[:2]}</a>' for s in stages.NAMES)
    choices = "".join(
        f'<span class="choice" role="group" aria-label="{x}">{x} {links}</span>'
        for x in labels
    )
    return (
        f'<section class="deck" id="{name}" data-decks="{escape(json.dumps(decks))}">'
        f'<div class="controls">{choices}<span class="steps">'
        '<button data-step="-1">&larr; Back</button><output></output>'
        '<button data-step="1">Next &rarr;</button></span></div>'
        f"{''.join(slides)}</section>"
    )


def slide(hunk: Hunk, said: str) -> str:
    if len({line.mark for line in hunk.lines}) == 1:  # One column would be empty.
        layout, cells = "one", cell(hunk, hunk.lines, "")
    else:
        layout, cells = "two", ""
        for old, new in hunk.sides():
            cells += cell(hunk, old, "old") + cell(hunk, new, "new")
    return (
        f'<article class="slide"><h2>{escape(hunk.title)}</h2><p>{sentence(said)}</p>'
        f'<div class="columns {layout}">{cells}</div></article>'
    )


def cell(hunk: Hunk, lines: list[Line], side: str) -> str:
    rows = ""
    for line in lines:
        if line.new is None:
            html = lines_of(hunk.change.before)[line.old or 0]
        else:
            html = lines_of(hunk.change.after)[line.new]
        text = hunk.change.text(line)
        hang = len(text) - len(text.lstrip()) + 6  # where a wrapped line goes on
        rows += f'<div class="line {KINDS[line.mark]}" style="--hang:{hang}ch">'
        rows += f"{line.mark} {html}</div>"
    return f'<div class="{side}">{rows}</div>'
