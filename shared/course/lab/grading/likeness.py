"""Compares code with a lab's starter and its solution, and runs none of it."""

import ast
import contextlib

from shared.course.definitions import name_of
from shared.course.lab.catalogue import Files, Lab

Shape = dict[tuple[str, str], str]  # the code, by its file and its name there
UNREADABLE = (SyntaxError, ValueError, RecursionError, MemoryError)


class Likeness:
    def __init__(self, lab: Lab) -> None:
        self.starter = shape_of(lab.starter())
        solution = shape_of(lab.solution()) if lab.has_solution else {}
        self.answer = solution.items() - self.starter.items()

    def is_starter(self, found: Shape) -> bool:
        """Files that it does not import, such as a student's notes, change nothing."""
        names = {file for file, _ in self.starter}
        return {k: v for k, v in found.items() if k[0] in names} == self.starter

    def is_solution(self, found: Shape) -> bool:
        """Only the parts that the lab asks for are compared."""
        return bool(self.answer) and self.answer <= found.items()


def parses(source: bytes) -> bool:
    with contextlib.suppress(*UNREADABLE):
        return bool(ast.parse(source))
    return False


def shape_of(files: Files) -> Shape:
    """Without comments, docstrings, white space or the order of functions."""
    shape: Shape = {}
    for file in [name for name in files if name.endswith(".py")]:
        with contextlib.suppress(*UNREADABLE):
            for name, node in parts(
                Undocumented().visit(ast.parse(files[file])).body
            ).items():
                shape[file, name] = ast.dump(node)
    return shape


def parts(body: list[ast.stmt], prefix: str = "") -> dict[str, ast.stmt]:
    found: dict[str, ast.stmt] = {}
    for node in body:
        if isinstance(node, ast.ClassDef):
            found |= parts(node.body, f"{prefix}{node.name}.")
        else:
            found[prefix + (name_of(node) or ast.dump(node))] = node
    return found


class Undocumented(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.Expr | None:
        return None if isinstance(node.value, ast.Constant) else node
