"""The lessons as HTML, with every page and source file that they link to."""

import posixpath
import re
from collections.abc import Iterator
from html import escape
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from shared.cli import stages
from shared.text import visible

MARKDOWN = MarkdownIt("commonmark").enable("table")
MARKDOWN.add_render_rule("slot", lambda _, tokens, index, *rest: tokens[index].content)
# The only HTML that a lesson may hold. Any other is shown as text.
FOLD = re.compile(r"<details>\n<summary>[\w ]+</summary>\s*|</details>\s*")
LANGUAGES = ("python", "diff", "json", "sh")


def page_sections() -> Iterator[str]:
    """A page is named by its path in the repository, and that is its id too."""
    names = [f"{stage}/README.md" for stage in stages.NAMES]
    for name in names:  # The list grows as links are found.
        text = locate(name).read_text(encoding="utf-8-sig")
        if name.endswith(".md"):
            body = rendered(name, text, names)
        else:
            body = f"<h1>{escape(name)}</h1>{code_block(text, 'python')}"
        yield f'<section class="page" id="{escape(name)}">{body}</section>'


def locate(name: str) -> Path:
    top, _, rest = name.partition("/")
    return stages.bundled(top) / rest if top == "docs" else stages.ROOT / name


def rendered(name: str, text: str, names: list[str]) -> str:
    tokens = list(with_lab_slots(MARKDOWN.parse(text)))
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            token.attrSet("id", f"{name}/{slug(tokens[index + 1].content)}")
        elif token.type == "fence":
            token.type = "html_block"
            token.content = code_block(token.content, token.info.strip())
        elif token.type == "html_block" and not FOLD.fullmatch(token.content):
            shown = re.sub(r"(?s)<!--.*?-->\s*", "", token.content)
            token.content = shown and f"<p>{escape(shown)}</p>"
        for child in token.children or []:
            if child.type in ("html_inline", "image"):
                child.type = "text"
            elif child.type == "link_open":
                relink(child, name, names)
    html = str(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))
    if name.partition("/")[0] in stages.NAMES:
        slot = f'<div data-slot="talk" data-stage="{name[:2]}"></div>'
        html = html.replace(">Try it</h2>", f">Try it</h2>{slot}")
    return html.replace("<table>", '<table tabindex="0">')  # It may need scrolling.


def with_lab_slots(tokens: list[Token]) -> Iterator[Token]:
    """An empty place for each lab, after the paragraph or block that offers it."""
    labs: list[str] = []
    for token in tokens:
        labs += re.findall(r"pinocchio lab start ([a-z][a-z0-9-]*)", token.content)
        yield token
        while labs and token.level == 0 and token.nesting < 1:
            slot = f'<div data-slot="lab" data-lab="{labs.pop(0)}"></div>'
            yield Token("slot", "", 0, content=slot)


def relink(link: Token, page: str, names: list[str]) -> None:
    address = str(link.attrs.pop("href"))
    path, _, anchor = address.partition("#")
    name = posixpath.normpath(posixpath.join(page, "..", path)) if path else page
    is_ours = name.partition("/")[0] in [*stages.NAMES, "docs"]
    if address.startswith("https://"):
        link.attrSet("href", address)
    elif name == "README.md":
        link.attrSet("href", "#start")
    elif is_ours and name.endswith((".md", ".py")) and locate(name).is_file():
        link.attrSet("href", f"#{name}/{anchor}" if anchor else f"#{name}")
        if name not in names:
            names.append(name)


def slug(heading: str) -> str:
    """As GitHub makes them, so that one link works in both places."""
    return re.sub(r"[^\w -]", "", heading).replace(" ", "-").lower()


def code_block(text: str, language: str) -> str:
    if language in LANGUAGES:
        html = "\n".join(coloured(text.removesuffix("\n"), language))
    else:
        html = escape(visible(text))
        html = re.sub(r"(?m)^(?:\$|you&gt;|\[y\]es).*", r"<b>\g<0></b>", html)
    kind = "diagram" if language == "text" else "code"
    return f'<pre class="{kind}" tabindex="0">{html}</pre>'


def coloured(text: str, language: str = "python") -> list[str]:
    """The HTML of each line."""
    lexer = get_lexer_by_name(language, stripnl=False)
    html = highlight(visible(text), lexer, HtmlFormatter(nowrap=True))
    return html.removesuffix("\n").split("\n")


def sentence(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
