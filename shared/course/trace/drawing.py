"""A trace as text, and as a page that runs no script and fetches nothing."""

import textwrap
from bisect import bisect
from collections.abc import Iterator
from html import escape
from pathlib import Path

from shared.course.trace.findings import TITLES, Findings, Row
from shared.text import one_line, visible

SIGNATURE = """<!doctype html><html lang="en">
<meta name="generator" content="pinocchio trace">
<meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; style-src 'unsafe-inline'">"""
TOP, WIDTH = 5, 80  # rows of a table in the terminal, and characters across
MAX_TEXT = 20_000  # characters of one message in the page


def cells(rows: list[Row]) -> list[list[str]]:
    """With a header, and without a column of which nothing is known."""

    def shown(name: str, value: object) -> str:
        if name == "cost" and value is not None:
            return f"${value:,.2f}"
        is_count = isinstance(value, int) and name != "line"
        return (
            f"{value:,}"
            if is_count
            else "?"
            if value is None
            else one_line(str(value), 100)
        )

    names = [n for n in rows[0] if any(row[n] is not None for row in rows)]
    header = [name.removeprefix("tokens_").replace("_", " ") for name in names]
    return [header, *([shown(name, row[name]) for name in names] for row in rows)]


def text(found: Findings) -> str:
    lines = [textwrap.fill(sentence, WIDTH) for sentence in found.summary()]
    for name, rows in found.tables.items():
        more = f": {TOP} of {len(rows)} (--html has all)" if len(rows) > TOP else ""
        lines += ["", TITLES[name] + more] if rows else []
        table = cells(rows[:TOP]) if rows else []
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for row in table:
            line = "  " + "  ".join(map(str.ljust, row, widths)).rstrip()
            lines.append(line if len(line) <= WIDTH else f"{line[: WIDTH - 3]}...")
    return "\n".join(lines)


def page(found: Findings, name: str) -> str:
    style = Path(__file__).with_name("trace.css").read_text(encoding="utf-8")
    title = escape(visible(f"Trace of {name}"))
    parts = [SIGNATURE, f"<title>{title}</title><style>{style}</style><h1>{title}</h1>"]
    parts += [f"<p>{escape(sentence)}</p>" for sentence in found.summary()]
    parts += chart(found)
    for key, rows in found.tables.items():
        parts += [f"<h2>{TITLES[key]}</h2>", table(rows) if rows else "<p>None.</p>"]
    return "\n".join([*parts, "<h2>The messages</h2>", *messages(found)])


def chart(found: Findings) -> Iterator[str]:
    """A bar for each request, one unit wide and up to 100 high."""
    requests = found.requests
    most = max([1, *(row["tokens_in"] for row in requests)])
    yield (
        '<p id="chart">A bar is a request: its <b class="cached">cached</b> and '
        f'<b class="new">new</b> tokens, up to {most:,}. A dashed line is a '
        '<b class="cut">compaction</b>. Click either to see its message.</p>'
        f'<div class="chart"><svg viewBox="0 0 {len(requests) or 1} 100" '
        f'preserveAspectRatio="none" style="--bars:{len(requests)}">'
    )
    for x, row in enumerate(requests):
        whole, cached = (
            100 * (row[n] or 0) / most for n in ("tokens_in", "tokens_cached")
        )
        about = ", ".join(
            map(" ".join, zip(*cells([row | {"estimated": None}]), strict=True))
        )
        yield f'<a href="#line-{row["line"]}"><title>{about}</title>'
        for kind, height in [("back", 100), ("new", whole), ("cached", cached)]:
            size = f'y="{100 - height:.1f}" width=".9" height="{height:.1f}"'
            yield f'<rect class="{kind}" x="{x}" {size}/>'
        yield "</a>"
    lines = [row["line"] for row in requests]
    for line in (row["line"] for row in found.tables["compactions"]):
        yield f'<a href="#line-{line}"><path d="M{bisect(lines, line)} 0v100"/></a>'
    yield "</svg></div>"


def table(rows: list[Row]) -> str:
    header, *body = ([escape(cell) for cell in row] for row in cells(rows))
    for row in body if header[0] == "line" else []:
        row[0] = f'<a href="#line-{row[0]}">{row[0]}</a>'
    html = "".join(f"<tr><td>{'<td>'.join(row)}" for row in body)
    return (
        f'<div class="table"><table><tr><th>{"<th>".join(header)}{html}</table></div>'
    )


def messages(found: Findings) -> Iterator[str]:
    for entry in found.entries:
        calls = (f"Calls {name} {given}" for name, given in entry.calls.values())
        whole = "\n".join(filter(None, [entry.text, *calls]))
        whole = whole or entry.change or "\n".join(entry.warnings)
        whole = whole[:MAX_TEXT] + "\n[The rest is in the file.]" * (
            len(whole) > MAX_TEXT
        )
        tool = found.calls.get(entry.line, ("",))[0]
        about = f"Line {entry.line}: {tool or entry.role}, about {entry.size:,} tokens"
        yield (
            f'<article id="line-{entry.line}" class="{entry.role}">'
            f"<a href='#chart'>Chart</a><b>{escape(visible(about))}</b>"
            f"<pre>{escape(visible(whole))}</pre></article>"
        )
