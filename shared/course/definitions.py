"""Cuts a source file into named pieces: its top, each class, each function."""

import ast
import warnings
from dataclasses import dataclass
from functools import lru_cache

from shared.files.diffs import lines_of


@dataclass
class Piece:
    name: str  # `Agent.turn`, `paired`, or the file's own name for its top
    start: int  # lines, from 0, with the comments above it
    end: int
    node: ast.stmt | None = None


@lru_cache(maxsize=8)  # Each step of a diff asks again, for its docstring.
def parsed(source: str) -> ast.Module | None:
    """None if it is not Python. We only show the code, so we do not warn about it."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(source)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def pieces(filename: str, source: str) -> dict[str, Piece]:
    lines, module = lines_of(source), parsed(source)
    if module is None:
        return {filename: Piece(filename, 0, len(lines))}
    found = [Piece(filename, 0, 0)]

    def add(name: str, node: ast.stmt) -> None:
        if name != found[-1].name:
            start = found[-1].end
            while start < len(lines) and not lines[start].strip():
                start += 1
            found.append(Piece(name, start, start, node))
        found[-1].end = node.end_lineno or node.lineno

    for node in module.body:
        if isinstance(node, ast.ClassDef):
            add(node.name, node)
            found[-1].end = node.lineno
            for member in node.body:
                method = isinstance(member, ast.FunctionDef)
                add(
                    f"{node.name}.{name_of(member)}" if method else found[-1].name,
                    member,
                )
        elif len(found) > 1 or isinstance(node, ast.FunctionDef):
            add(name_of(node) or "the end", node)
        else:
            add(filename, node)
    found[-1].end = len(lines)
    named: dict[str, Piece] = {}
    for piece in found:
        while piece.name in named:  # defined twice
            piece.name += "'"
        named[piece.name] = piece
    return named


def name_of(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.Assign(targets=[ast.Name(id=name)]):
            return name
        case ast.AnnAssign(target=ast.Name(id=name)):
            return name
    return ""


def text_of(source: str, piece: Piece | None) -> str:
    return "".join(lines_of(source)[piece.start : piece.end]) if piece else ""
