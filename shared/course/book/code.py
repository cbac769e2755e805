"""Source code, commands and transcripts as HTML."""

import re
from html import escape

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import get_lexer_by_name

from shared.text import visible

COLOURED = ("python", "py", "diff", "json", "js", "toml")
UNCOLOURED_SPAN = re.compile(r'<span class="(?:n|nn|nb|nx|bp|p|o|w)">([^<]*)</span>')
TYPED = re.compile(r"(\$|you>|\[y\]es.*?>) (.+)")
COPY = '<button class="copy" aria-label="Copy the command"></button>'


def code_block(text: str, language: str) -> str:
    text = visible(text).removesuffix("\n")
    if language == "sh":
        html = "".join(map(shell_line, re.split(r"(?<!\\)\n", text)))
    elif language == "console":
        html = "".join(map(transcript_line, text.split("\n")))
    elif language in COLOURED:
        html = "\n".join(coloured(text, language))
    else:
        html = escape(text)
    return f'<pre class="code {escape(language)}" tabindex="0">{html}</pre>'


def shell_line(line: str) -> str:
    """A comment is not copied, because some shells would take it for arguments."""
    command, *comment = re.split(r"((?:^|  +)# .*)", line, maxsplit=1)
    remark = f'<span class="c1">{escape("".join(comment))}</span>' if comment else ""
    return typed("$", command, remark) if command else f"{remark}\n"


def transcript_line(line: str) -> str:
    found = TYPED.fullmatch(line)
    return typed(found[1], found[2]) if found else escape(line) + "\n"


def typed(prompt: str, command: str, remark: str = "") -> str:
    """The style sheet draws the prompt, so no selection can take it along."""
    button = "" if prompt.startswith("[") else COPY
    return (
        f'<span class="typed" data-prompt="{escape(prompt)} ">'
        f"<kbd>{escape(command)}</kbd>{remark}{button}</span>"
    )


def coloured(text: str, language: str = "python") -> list[str]:
    """The HTML of each line."""
    lexer = get_lexer_by_name(language, stripnl=False)
    html = highlight(visible(text), lexer, HtmlFormatter(nowrap=True))
    return UNCOLOURED_SPAN.sub(r"\1", html).removesuffix("\n").split("\n")


def inline_code(text: str) -> str:
    """A line may break inside a long word, so that a table fits, but not in a flag."""
    if re.search(r"\S{22}", text):
        return f'<code class="long">{escape(text)}</code>'
    html = re.sub(r"(?<![\w-])--?\w[\w-]*", r"<span>\g<0></span>", escape(text))
    return f"<code>{html}</code>"


def sentence(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))
