"""The diff between any two stages, one hunk to a slide."""

import functools
import json
import re
from collections.abc import Iterable
from html import escape
from itertools import groupby, product

from shared.cli import stages
from shared.course import changes
from shared.course.book.code import coloured, sentence
from shared.course.changes import Hunk, Line
from shared.text import count

KINDS = {"+": "added", "-": "removed", " ": "same"}
CONTEXT = 3  # unchanged lines above the first change. Any more are folded.
BUTTONS = (
    '<span class="layouts" role="group" aria-label="Layout">'
    '<button data-layout="two">Side by side</button>'
    '<button data-layout="one">One column</button></span>'
    '<span class="steps"><button data-step="-1">&larr; Back</button>'
    '<output></output><button data-step="1">Next &rarr;</button></span>'
)
ENDS = {stage.name[:2]: stage for stage in stages.STAGES}
STARTS = {"nothing": None, **ENDS}
lines_of = functools.cache(coloured)
LEFT_OUT = "minimal.py and the mock's script.py are left out."


def diff_section(is_minimal: bool) -> str:
    """Slides, and the controls that script/deck.js brings to life."""
    kind = "minimal" if is_minimal else "diff"
    slides: dict[str, int] = {}  # Many pairs of stages share a hunk. It is stored once.
    decks: dict[str, list[int]] = {}
    index = ""
    for start, end in product(STARTS, ENDS):
        name, a, b = f"{kind}/{start}/{end}", STARTS[start], ENDS[end]
        changed = [changes.minimal(a, b)] if is_minimal else changes.changes(a, b)
        hunks = [hunk for each in changed for hunk in changes.hunks(each)]
        deck = [slide(hunk, sentence(changes.docstring_of(hunk))) for hunk in hunks]
        deck = deck or ["<h2>Choose two different stages.</h2>"]
        decks[name] = [slides.setdefault(html, len(slides)) for html in deck]
        index += f'<nav class="files" aria-label="Files" data-of="{name}">'
        index += f"{file_list(name, hunks)}<i>{LEFT_OUT * (not is_minimal)}</i></nav>"
    title = "Minimal diff" if is_minimal else "Careful diff"
    articles = "".join(f'<article class="slide" hidden>{s}</article>' for s in slides)
    controls = choice("From", STARTS) + choice("to", ENDS) + BUTTONS
    return (
        f'<section class="deck" id="{kind}" data-decks="{escape(json.dumps(decks))}">'
        f'<h1>{title}</h1>{index}{articles}<div class="controls">{controls}</div>'
        '<div class="handout"></div></section>'
    )


def deck_of(command: str) -> str | None:
    """The address of the slides that show what a `pinocchio diff` of stages shows."""
    flags = r"(?: --(?:minimal|step|side-by-side))*"
    found = re.fullmatch(rf"pinocchio diff(?: (v[1-5]))? (v[1-5]){flags}", command)
    if not found:
        return None
    start, end = found.groups()
    start = start or list(STARTS)[int(end[1]) - 1]
    return f"{'minimal' if '--minimal' in command else 'diff'}/{start}/{end}"


def choice(label: str, names: Iterable[str]) -> str:
    links = "".join(f'<a data-stage="{name}">{name}</a>' for name in names)
    return (
        f'<span class="choice" role="group" aria-label="{label}">'
        f"<i>{label}</i>{links}</span>"
    )


def file_list(deck: str, hunks: list[Hunk]) -> str:
    links, first = "", 1
    for change, group in groupby(hunks, key=lambda hunk: hunk.change):
        added, removed = changes.totals(change)
        links += f'<a href="#{deck}/{first}" data-first="{first}">{change.file}'
        links += f" <ins>+{added}</ins>" if added else ""
        links += f" <del>-{removed}</del></a>" if removed else "</a>"
        first += len(list(group))
    return links


def slide(hunk: Hunk, said: str) -> str:
    marks = [line.mark for line in hunk.lines]
    first = next(index for index, mark in enumerate(marks) if mark != " ")
    folded = first - CONTEXT if first > CONTEXT + 1 else 0
    html = columns(Hunk(hunk.change, hunk.name, hunk.lines[folded:]), set(marks))
    if folded:
        above = columns(Hunk(hunk.change, hunk.name, hunk.lines[:folded]), set(marks))
        words = count(folded, "unchanged line")
        html = f"<details><summary>{words}</summary>{above}</details>{html}"
    return f'<h2>{escape(hunk.title)}</h2><p>{said}</p><div class="hunk">{html}</div>'


def columns(hunk: Hunk, marks: set[str]) -> str:
    """Both layouts have this HTML. In one column, the old side loses what is same."""
    if len(marks) == 1:  # One side would be empty.
        return cell(hunk, hunk.lines, "whole")
    cells = (cell(hunk, a, "old") + cell(hunk, b, "new") for a, b in hunk.sides())
    return f'<div class="columns">{"".join(cells)}</div>'


def cell(hunk: Hunk, lines: list[Line], side: str) -> str:
    rows = ""
    for line in lines:
        if line.new is None:
            html = lines_of(hunk.change.before)[line.old or 0]
        else:
            html = lines_of(hunk.change.after)[line.new]
        text = hunk.change.text(line)
        hang = len(text) - len(text.lstrip()) + 6  # where a wrapped line goes on
        rows += f'<div class="{KINDS[line.mark]}" style="--hang:{hang}ch">{html}</div>'
    return f'<div class="lines {side}">{rows}</div>'
