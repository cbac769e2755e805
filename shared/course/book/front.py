"""The front page. Its words are the README's first screen, and the pages' own."""

import re
from html import escape

from shared.course.book import files
from shared.course.book.contents import LESSONS, PATH, numbered, title_of
from shared.course.book.prose import MARKDOWN, plain, rendered

PICTURE = re.compile(r"(?m)^!\[.*\)$")


def front_parts(names: list[str]) -> dict[str, str]:
    """What the front page in book.html is filled with."""
    first_screen, _ = readme_halves()
    pictures = PICTURE.findall(first_screen)
    _title, lead, install = PICTURE.sub("", first_screen).split("\n\n", 2)
    parts = {"lead": lead, "install": install, "picture": "".join(pictures[:1])}
    html = {key: rendered("README.md", text, names) for key, text in parts.items()}
    return html | {"path": "".join(map(card, PATH))}


def readme_halves() -> tuple[str, str]:
    """Its first screen, and the rest as a page of its own."""
    first_screen, mark, rest = files.text_of("README.md").partition("\n## ")
    return first_screen, f"# {title_of('README.md')}\n{mark}{rest}"


def card(name: str) -> str:
    kind = "card lesson" if name in LESSONS else "card"
    return (
        f'<li><a class="{kind}" href="#{name}"><b>{numbered(name)}</b> '
        f"{escape(idea_of(name))}</a></li>"
    )


def idea_of(name: str) -> str:
    """What a table in the README says of a page, or else the page's first sentence."""
    row = re.search(rf"\]\({re.escape(name)}\) \| (.+?) \|", files.text_of("README.md"))
    text = row[1] if row else files.text_of(name).split("\n\n")[1]
    words = plain(MARKDOWN.parseInline(text)[0])
    return (words if row else re.split(r"[.:] ", words)[0]).rstrip(".") + "."
