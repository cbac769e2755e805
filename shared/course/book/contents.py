"""Which pages the book has, in what order, and the links that lead to them."""

import functools
from html import escape

from shared.cli import stages
from shared.course.book import files
from shared.course.book.prose import MARKDOWN, plain

LESSONS = [f"{stage}/README.md" for stage in stages.NAMES]
PATH = [*LESSONS, "docs/wire.md", "docs/real-boy.md", "docs/still-wood.md"]
EXTRAS = "v5_sessions/extras"


def groups() -> dict[str, list[str]]:
    reference = [name for name in files.matching("docs", "*.md") if name not in PATH]
    return {
        "The course": PATH,
        "Reference": ["README.md", *sorted(reference, key=title_of)],
        "Extras": [f"{EXTRAS}/README.md", *files.matching(EXTRAS, "*/README.md")],
    }


@functools.cache
def title_of(name: str) -> str:
    if name == "README.md":
        return "About Pinocchio"
    tokens = MARKDOWN.parse(files.text_of(name))
    return plain(next(token for token in tokens if token.type == "inline"))


def numbered(name: str) -> str:
    """A page's title. On the path it follows a lesson's number, or a dot."""
    number, title = "", title_of(name)
    if name in LESSONS:
        number, _, title = title.partition(". ")
    badge = f'<span class="badge">{number}</span> ' if name in PATH else ""
    return badge + escape(title)


def contents() -> str:
    html = ""
    for heading, names in groups().items():
        items = (f'<li><a href="#{name}">{numbered(name)}</a></li>' for name in names)
        html += f"<div><h2>{heading}</h2><ul>{''.join(items)}</ul></div>"
    return html


def neighbours(name: str) -> str:
    """Links to the pages before and after one that is on the path."""
    if name not in PATH:
        return ""
    links = ""
    for step, relation, word in ((-1, "prev", "Before"), (1, "next", "Next")):
        if 0 <= (index := PATH.index(name) + step) < len(PATH):
            links += f'<a class="card" rel="{relation}" href="#{PATH[index]}">'
            links += f"<small>{word}</small> {escape(title_of(PATH[index]))}</a>"
    return f'<nav class="neighbours" aria-label="Before and next">{links}</nav>'
