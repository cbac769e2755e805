"""Finds slips that the page's Python forgives, and the oldest that we support does not.

We cannot know which Python is in the reader's terminal, so such code gets no verdict.
"""

import ast
import builtins
import io
import tokenize
from collections.abc import Iterator

OLDEST = (3, 11)


def too_new(text: str) -> str:
    """Words to complete "This page cannot", or none if there is no such slip."""
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return ""  # No Python can run it, and the steps will say why.
    for line, why in [*new_syntax(text), *quotes_in_braces(text), *unknown_types(tree)]:
        return f"vouch for line {line}, which fails on Python 3.11: {why}"
    return ""


def new_syntax(text: str) -> Iterator[tuple[int, str]]:
    try:
        ast.parse(text, feature_version=OLDEST)
    except SyntaxError as error:
        yield error.lineno or 1, error.msg


def quotes_in_braces(text: str) -> Iterator[tuple[int, str]]:
    """As in f"{reply["content"]}"."""
    around: list[str] = []  # the quotes of each f-string that we are inside
    for token in tokenize.generate_tokens(io.StringIO(text).readline):
        kind, line = tokenize.tok_name[token.type], token.start[0]
        if kind == "FSTRING_END":
            around.pop()
        elif around and kind != "FSTRING_MIDDLE":
            if any(quotes in token.string for quotes in around):
                yield line, "inside an f-string's braces, use the other kind of quotes"
            if "\\" in token.string or (kind == "NL" and len(around[-1]) == 1):
                yield line, "an f-string's braces hold a backslash or a line break"
        if kind == "FSTRING_START":
            around.append(token.string.lstrip("fFrR"))


def unknown_types(tree: ast.Module) -> Iterator[tuple[int, str]]:
    """An older Python looks up the names in an annotation as soon as it meets them."""
    known = set(vars(builtins))
    for statement in tree.body:
        defined = set(names_defined(statement))
        if defined & {"annotations", "*"}:  # from __future__, or from any module
            return
        usable = known
        if isinstance(statement, ast.ClassDef):
            usable = known | (defined - {statement.name})
        for name in names_in_annotations(statement):
            if name.id not in usable:
                yield name.lineno, f"{name.id} has not been imported or defined yet"
        known |= defined


def names_defined(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        if isinstance(node, ast.alias):
            yield (node.asname or node.name).partition(".")[0]
        elif isinstance(node, ast.ClassDef | ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id


def names_in_annotations(statement: ast.stmt) -> Iterator[ast.Name]:
    annotations: list[ast.expr | None] = []
    if isinstance(statement, ast.ClassDef):
        for inner in statement.body:
            yield from names_in_annotations(inner)
    elif isinstance(statement, ast.AnnAssign):
        annotations = [statement.annotation]
    elif isinstance(statement, ast.FunctionDef):
        given = [a for a in ast.walk(statement.args) if isinstance(a, ast.arg)]
        annotations = [statement.returns, *(each.annotation for each in given)]
    for annotation in filter(None, annotations):
        yield from (n for n in ast.walk(annotation) if isinstance(n, ast.Name))
