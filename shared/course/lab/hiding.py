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

from shared.course.definitions import name_of
from shared.files.diffs import lines_of

Files = dict[str, str]
Definition = ast.FunctionDef | ast.Assign
STORE = "hidden.py"
IMPORT = "from .hidden import hidden\n"
IMPORTED = re.compile(r"(?m)^from \.hidden import hidden\b.*\n")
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
    does: str  # the stub's docstring; empty: the function's own


def hide(files: Files, secrets: dict[str, Secret]) -> Files:
    files, kept = dict(files), {}
    for file, source in files.items():
        if all(secret.file != file for secret in secrets.values()):
            continue
        lines = lines_of(source)
        for name, node in reversed(definitions(source).items()):
            if name in secrets and secrets[name].file == file:
                place = slice(node.lineno - 1, node.end_lineno)
                kept[name] = codecs.encode("".join(lines[place]), "rot13")
                lines[place] = stub(lines, name, node, secrets[name])
        lines.insert(end_of_imports(source), IMPORT)
        files[file] = "".join(lines)
    if kept:
        files[STORE] = f"{LOADER}SOURCES = {pprint.pformat(kept, width=100)}\n"
    return files


def stub(lines: list[str], name: str, node: Definition, secret: Secret) -> list[str]:
    why = f"# It works, and is the answer to the lab {secret.lab}.\n"
    if isinstance(node, ast.Assign):
        return [f'{name} = hidden("{name}")  {why}']
    indent = " " * node.col_offset
    docstring = f'"""{secret.does or ast.get_docstring(node)}"""'
    made = [f"{indent}@hidden  {why}", *lines[node.lineno - 1 : signature_end(node)]]
    wrapped = textwrap.wrap(docstring, 84 - len(indent))
    return made + [f"{indent}    {line}\n" for line in wrapped]


def hidden_in(files: Files) -> dict[str, str]:
    """The code that a folder's hidden.py holds, by name."""
    node = definitions(files.get(STORE, "")).get("SOURCES")
    kept = ast.literal_eval(node.value) if isinstance(node, ast.Assign) else {}
    return {name: codecs.decode(code, "rot13") for name, code in kept.items()}


def reveal(files: Files) -> Files:
    """The files with nothing hidden. A SyntaxError if one cannot be read."""
    kept, plain = hidden_in(files), {}
    for file in files.keys() - {STORE}:
        lines = lines_of(files[file])
        for name, node in reversed(definitions(files[file], file).items()):
            if is_stub(name, node):
                if name not in kept:
                    raise SyntaxError(f"{name} is marked hidden, and is not in {STORE}")
                lines[top_of(node).lineno - 1 : node.end_lineno] = [kept[name]]
        plain[file] = IMPORTED.sub("", "".join(lines))
    return plain


def is_stub(name: str, node: ast.stmt) -> bool:
    return ast.unparse(top_of(node)) in ("hidden", f"{name} = hidden('{name}')")


def top_of(node: ast.stmt) -> ast.stmt | ast.expr:
    """Its first decorator, if it has one."""
    return next(iter(getattr(node, "decorator_list", [])), node)


def definitions(source: str, file: str = STORE) -> dict[str, Definition]:
    """Each function, method and constant, in the order of the file."""
    found: dict[str, Definition] = {}
    for top in ast.parse(source, file).body:
        is_class = isinstance(top, ast.ClassDef)
        prefix = f"{top.name}." if isinstance(top, ast.ClassDef) else ""
        for node in ast.iter_child_nodes(top) if is_class else [top]:
            if isinstance(node, Definition) and name_of(node):
                found.pop(prefix + name_of(node), None)
                found[prefix + name_of(node)] = node
    return found


def signature_end(node: ast.FunctionDef) -> int:
    return (node.returns and node.returns.end_lineno) or node.lineno


def end_of_imports(source: str) -> int:
    """In agent.py, a relative import must come below the `if` that calls `launch`."""
    kinds = ast.Import | ast.ImportFrom | ast.If
    ends = [n.end_lineno or 0 for n in ast.parse(source).body if isinstance(n, kinds)]
    return max(ends, default=0)
