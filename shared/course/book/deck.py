"""Slides, and the controls that script/deck.js brings to life."""

import json
from html import escape

from shared.cli import stages


def deck_section(
    name: str,
    labels: list[str],
    decks: dict[str, list[int]],
    slides: list[str],
    controls: str = "",
    index: str = "",
) -> str:
    """A stage is chosen for each label. `decks` has the slides for each such choice."""
    links = "".join(f'<a data-stage="{s[:2]}">{s[:2]}</a>' for s in stages.NAMES)
    choices = "".join(
        f'<span class="choice" role="group" aria-label="{x}"><i>{x}</i>{links}</span>'
        for x in labels
    )
    articles = "".join(f'<article class="slide" hidden>{s}</article>' for s in slides)
    return (
        f'<section class="deck" id="{name}" data-decks="{escape(json.dumps(decks))}">'
        f'<div class="controls"><h1>{name.title()}</h1>{choices}{controls}'
        '<span class="steps"><button data-step="-1">&larr; Back</button>'
        '<output></output><button data-step="1">Next &rarr;</button></span></div>'
        f"{index}{articles}</section>"
    )
