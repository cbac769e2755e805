"""The diff between any two stages, one hunk to a slide."""

import functools
from html import escape
from itertools import groupby, product
from pathlib import Path

from shared.cli import stages
from shared.course import changes
from shared.course.book.code import coloured, sentence
from shared.course.book.contents import LESSONS
from shared.course.book.deck import deck_section
from shared.course.changes import Hunk, Line
from shared.text import count

KINDS = {"+": "added", "-": "removed", " ": "same"}
CONTEXT = 3  # unchanged lines above the first change. Any more are folded.
LAYOUTS = (
    '<span class="layouts" role="group" aria-label="Layout">'
    '<button data-layout="two">Side by side</button>'
    '<button data-layout="one">One column</button></span>'
)
lines_of = functools.cache(coloured)


def diff_section() -> str:
    slides: dict[str, int] = {}  # Many pairs of stages share a hunk. It is stored once.
    decks: dict[str, list[int]] = {}
    index = ""
    for a, b in product(stages.STAGES, repeat=2):
        name = f"diff/{a.name[:2]}/{b.name[:2]}"
        hunks = [hunk for each in changes.changes(a, b) for hunk in changes.hunks(each)]
        deck = [slide(hunk, caption(hunk, a, b)) for hunk in hunks]
        deck = deck or ["<h2>Choose two different stages.</h2>"]
        decks[name] = [slides.setdefault(html, len(slides)) for html in deck]
        index += file_list(name, hunks)
    return deck_section("diff", ["From", "to"], decks, list(slides), LAYOUTS, index)


def file_list(deck: str, hunks: list[Hunk]) -> str:
    links, first = "", 1
    for file, group in groupby(hunks, key=lambda hunk: hunk.change.file):
        own = list(group)
        marks = [line.mark for hunk in own for line in hunk.lines]
        added, removed = marks.count("+"), marks.count("-")
        links += f'<a href="#{deck}/{first}" data-first="{first}">{escape(file)}'
        links += f" <ins>+{added}</ins>" if added else ""
        links += f" <del>-{removed}</del></a>" if removed else "</a>"
        first += len(own)
    return f'<nav class="files" aria-label="Files" data-of="{deck}">{links}</nav>'


def caption(hunk: Hunk, a: Path, b: Path) -> str:
    """With no words for this very change, it names the lessons that add up to it."""
    if said := changes.sentence_for(hunk, stages.number_of(b)):
        return sentence(said)
    low, high = sorted(map(stages.number_of, (a, b)))
    links = [
        f'<a href="#{LESSONS[number - 1]}">lesson {number}</a>'
        for number in range(low + 1, high + 1)
        if hunk.title in changes.hunks_of_lesson(number)
    ]
    verb = "This comes from" if a < b else "This undoes a part of"
    listed = ", ".join([*links[:-2], " and ".join(links[-2:])])
    return f"{verb} {listed}." if links else ""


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
