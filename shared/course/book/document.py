"""The whole book as one HTML document, and the places where more can be added.

Python writes every piece of HTML, escaping as it goes. The page's own scripts only
choose which piece is visible.
"""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from string import Template

from shared.course.book.contents import contents, groups
from shared.course.book.diffs import diff_section
from shared.course.book.front import front_parts
from shared.course.book.pages import page_sections

HERE = Path(__file__).parent
STYLES = ("theme", "base", "frame", "prose", "code", "front", "deck", "print")
SCRIPTS = ("contents", "copy", "deck", "print", "search", "router")  # the router last


@dataclass(frozen=True)
class Addition:
    """What another form of the book adds.

    Any `<section class="page" id=...>` is routed, searched and themed. When a section
    comes on show, `document` gets a `pagechange` event with it as the detail.
    """

    style: str = ""
    script: str = ""  # runs before the first page is shown and scrolled to its place
    sections: str = ""
    nav: str = ""  # links for the bar at the top
    front: str = ""  # for the front page
    tail: str = ""  # last of all, so that a lesson can be read while it is parsed
    # More sources for the Content-Security-Policy, such as {"worker-src": ["data:"]}.
    policy: Mapping[str, Sequence[str]] = field(default_factory=dict)


NOTHING = Addition()


def document(addition: Addition = NOTHING) -> str:
    names = list(chain(*groups().values()))
    front = front_parts(names)
    sections = [*page_sections(names), diff_section(True), diff_section(False)]
    early = joined([read("script/preferences.js")])
    script = joined([addition.script, *(read(f"script/{x}.js") for x in SCRIPTS)])
    return Template(read("book.html")).substitute(
        front,
        policy=policy([early, script], addition.policy),
        style="".join(read(f"style/{name}.css") for name in STYLES) + addition.style,
        early=early,
        nav=addition.nav,
        front=addition.front,
        contents=contents(),
        sections="\n".join([*sections, addition.sections]),
        script=script,
        tail=addition.tail,
    )


def joined(scripts: Sequence[str]) -> str:
    """Each has a block of its own, so they share no names, and talk by events."""
    blocks = [f"{{\n{script}}}\n" for script in scripts]
    return '"use strict";\n' + "".join(blocks)


def policy(scripts: list[str], extra: Mapping[str, Sequence[str]]) -> str:
    """The page may fetch nothing, and run no script but its own."""
    sources = {
        "style-src": ["'unsafe-inline'"],
        "img-src": ["data:"],
        "script-src": [script_source(script) for script in scripts],
    }
    for directive, more in extra.items():
        sources.setdefault(directive, []).extend(more)
    directives = [f"{name} {' '.join(allowed)}" for name, allowed in sources.items()]
    return "; ".join(["default-src 'none'", *directives])


def script_source(script: str) -> str:
    """What `script-src` must hold for an inline script to run."""
    digest = hashlib.sha256(script.encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def read(name: str) -> str:
    return (HERE / name).read_text(encoding="utf-8")
