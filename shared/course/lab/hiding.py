"""Keeps one lab's answer out of sight in another lab's folder.

A hidden function keeps its signature, and its code moves to the folder's own hidden.py.
So the folder needs nothing from our stages, and still runs when those have changed.
"""

import ast
import codecs
import pprint
import re
import textwrap
from dataclasses import dataclass

from shared.course.definitions import Piece, pieces
from shared.diffs import lines_of

Files = dict[str, str]
STORE = "hidden.py"
IMPORT = "from .hidden import hidden\n"
MARK = re.compile(r"hidden|\w+ = hidden\(.*\)")
LOADER = '''\
"""The functions marked @hidden are the answers to other labs. They are kept here in
ROT13, as in `import this`, so that you do not read one by accident. You need not change
this file. `pinocchio lab reveal` puts them back as plain code, and removes it."""

import codecs
import textwrap


def hidden(stub):
    """The real function for a stub, or the real constant for a name."""
    name, made = getattr(stub, "__qualname__", stub), {}
    source = textwrap.dedent(codecs.decode(SOURCES[name], "rot13"))
    code = compile(source, f"<hidden {name}>", "exec")
    exec(code, getattr(stub, "__globals__", {}), made)
    return made[name.split(".")[-1]]


'''


@dataclass
class Secret:
    file: str
    lab: str  # whose answer it is
    does: str  # for a function with no docstring of its own


def hide(files: Files, secrets: dict[str, Secret]) -> Files:
    files, kept = dict(files), {}
    for file, source in files.items():
        lines = lines_of(source)
        for name, piece in reversed(pieces(file, source).items()):
            if name in secrets and secrets[name].file == file and piece.node:
                start = piece.node.lineno - 1
                kept[name] = codecs.encode("".join(lines[start : piece.end]), "rot13")
                lines[start : piece.end] = stub(lines, piece, secrets[name])
        if lines != lines_of(source):
            lines.insert(end_of_imports(source), IMPORT)
            files[file] = "".join(lines)
    if kept:
        files[STORE] = f"{LOADER}SOURCES = {pprint.pformat(kept)}\n"
    return files


def stub(lines: list[str], piece: Piece, secret: Secret) -> list[str]:
    node, why = piece.node, f"# It works, and is the answer to the lab {secret.lab}.\n"
    if not isinstance(node, ast.FunctionDef):
        return [f'{piece.name} = hidden("{piece.name}")  {why}']
    indent = " " * node.col_offset
    made = [f"{indent}@hidden  {why}"]
    made += lines[node.lineno - 1 : body_start(node)]
    if not ast.get_docstring(node):
        wrapped = textwrap.wrap(f'"""{secret.does}"""', 84 - len(indent))
        made += [f"{indent}    {line}\n" for line in wrapped]
    return made


def hidden_in(files: Files) -> set[str]:
    """The names in the folder's hidden.py."""
    return set(re.findall(r"(?m)^(?:SOURCES = \{| )'([\w.]+)': ", files.get(STORE, "")))


def reveal(files: Files) -> Files:
    """The files with nothing hidden. A SyntaxError if one cannot be read."""
    files = dict(files)
    kept = {}
    for node in ast.parse(files.pop(STORE, "")).body:
        if isinstance(node, ast.Assign):
            kept = ast.literal_eval(node.value)
    for file, source in files.items():
        if IMPORT not in source:
            continue
        ast.parse(source, file)
        lines = lines_of(source)
        for name, piece in reversed(pieces(file, source).items()):
            marks = [*getattr(piece.node, "decorator_list", []), piece.node]
            if marks[0] and MARK.fullmatch(ast.unparse(marks[0])):
                if name not in kept:
                    raise SyntaxError(f"{name} is not in {STORE}")
                code = codecs.decode(kept[name], "rot13")
                lines[marks[0].lineno - 1 : piece.end] = [code]
        files[file] = "".join(lines).replace(IMPORT, "")
    return files


def body_start(node: ast.FunctionDef) -> int:
    """The index of the first line after the signature and the docstring."""
    first = node.body[0]
    above = first if ast.get_docstring(node) else node.returns
    return (above and above.end_lineno) or first.lineno - 1


def end_of_imports(source: str) -> int:
    """In agent.py, a relative import must come below the `if` that calls `launch`."""
    kinds = ast.Import | ast.ImportFrom | ast.If
    ends = [n.end_lineno or 0 for n in ast.parse(source).body if isinstance(n, kinds)]
    return max(ends, default=0)
