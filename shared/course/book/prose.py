"""Markdown as HTML, with links that stay inside the book."""

import base64
import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from html import escape
from itertools import cycle
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from shared.course.book import files
from shared.course.book.code import code_block, inline_code
from shared.course.book.diffs import deck_of

MARKDOWN = MarkdownIt("commonmark").enable("table")
# The only HTML that a lesson may hold. Any other is shown as text.
FOLD = re.compile(r"<details>\n<summary>[^<>&]+</summary>\s*|</details>\s*")


def rendered(name: str, text: str, names: list[str]) -> str:
    """`name` is the file that holds `text`. Each file it links to joins `names`."""
    tokens = MARKDOWN.parse(text)
    label_cells(tokens)
    name_headings(tokens, name)
    tokens = list(with_slots(tokens, name))
    for token in tokens:
        if token.type == "fence":
            token.content = code_block(token.content, token.info.strip())
            token.type = "html_block"
        elif token.type == "html_block" and not FOLD.fullmatch(token.content):
            shown = re.sub(r"(?s)<!--.*?-->\s*", "", token.content)
            token.content = shown and f"<p>{escape(shown)}</p>"
        elif token.type == "ours":
            token.type = "html_block"
        for child in token.children or []:
            adapt_inline(child, name)
        adapt_links(token.children or [], name, names)
    return str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


def adapt_inline(token: Token, page: str) -> None:
    if token.type == "html_inline" and token.content != "<br>":
        token.type = "text"
    elif token.type == "image":
        embed(token, page)
    elif token.type == "code_inline":
        html = inline_code(token.content)
        if deck := deck_of(token.content):
            html = f'<a href="#{deck}">{html}</a>'
        token.type, token.content = "html_inline", html


def adapt_links(line: list[Token], page: str, names: list[str]) -> None:
    """An installed copy lacks some files. A link to one becomes words that name it."""
    ends = [token for token in line if token.type in ("link_open", "link_close")]
    for start, end in zip(ends[::2], ends[1::2], strict=True):
        link = str(start.attrs["href"])
        if address := address_of(link, page, names):
            start.attrSet("href", address)
        else:
            start.type = end.type = "text"
            end.content = f" ({resolved(link, page)} in the repository)"


def address_of(link: str, page: str, names: list[str]) -> str | None:
    if link.startswith(("https://", "http://")):
        return link
    path, _, anchor = link.partition("#")
    name = resolved(path, page) if path else page
    if name == "README.md" and not anchor:
        return "#start/install"
    if not files.exists(name):
        return None
    if name not in names:
        names.append(name)
    return f"#{name}/{anchor}" if anchor and name.endswith(".md") else f"#{name}"


def resolved(path: str, page: str) -> str:
    return posixpath.normpath(posixpath.join(page, "..", unquote(path)))


def embed(image: Token, page: str) -> None:
    name = resolved(str(image.attrs["src"]), page)
    if name.endswith(".svg") and files.exists(name):
        data = base64.b64encode(files.text_of(name).encode()).decode()
        image.attrSet("src", f"data:image/svg+xml;base64,{data}")
    else:
        image.type = "text"


def name_headings(tokens: list[Token], page: str) -> None:
    """Ids are made as GitHub makes them, so that one link works in both places."""
    used: Counter[str] = Counter()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            words = plain(tokens[index + 1])
            slug = re.sub(r"[^\w -]", "", words).replace(" ", "-").lower()
            repeat = f"-{used[slug]}" if used[slug] else ""
            token.attrSet("id", f"{page}/{slug}{repeat}")
            used[slug] += 1


def label_cells(tokens: list[Token]) -> None:
    """On a phone each row is a card, so each cell must carry its column's name."""
    names: list[str] = []
    labels = cycle(names)
    for index, token in enumerate(tokens):
        if token.type == "table_open":
            names = []
        elif token.type == "th_open":
            names.append(plain(tokens[index + 1]))
            labels = cycle(names)
        elif token.type == "td_open":
            token.attrSet("data-label", next(labels))


def with_slots(tokens: list[Token], page: str) -> Iterator[Token]:
    """Adds each heading's link, and the empty places that the live book fills."""
    slots: list[str] = []
    for index, token in enumerate(tokens):
        for lab in re.findall(r"pinocchio lab start ([a-z][a-z0-9-]*)", token.content):
            slots.append(f'<div data-slot="lab" data-lab="{lab}"></div>')
        if token.type == "heading_close":
            yield Token("ours", "", 0, content=anchor(tokens[index - 2].attrs["id"]))
        if kind := re.fullmatch(r"<!-- book: (own|talk) -->\s*", token.content):
            slots.append(f'<div data-slot="{kind[1]}" data-stage="{page[1]}"></div>')
        yield token
        if slots and token.level == 0 and token.nesting < 1:
            yield Token("ours", "", 0, content="".join(slots))
            slots = []


def anchor(name: object) -> str:
    address = escape(str(name))
    return f'<a class="anchor" href="#{address}" title="Link to this heading"></a>'


def plain(inline: Token) -> str:
    """A line of Markdown without its marks."""
    parts = inline.children or []
    return "".join(" " if part.type == "softbreak" else part.content for part in parts)
