"""Comparing a path with a rule's glob, however either of them was written."""

import os
import re
import unicodedata
from fnmatch import fnmatchcase
from functools import cache
from itertools import islice
from pathlib import Path

from shared.files.disk import expand_home, with_home

BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
MAX_FORMS = 256
MAX_LINKS = 40


class Place:
    """A path in the workspace, under each name that it has on the way through links.

    Case is ignored, because on macOS and Windows `.ENV` opens `.env`.
    """

    def __init__(self, root: Path, asked: str) -> None:
        self.root = root
        steps = [Path(os.path.normpath(p)) for p in hops(root / with_home(asked))]
        self.names = [relative(p, root) for p in steps if p.is_relative_to(root)]

    def __str__(self) -> str:
        return " -> ".join(dict.fromkeys([self.names[0], self.names[-1]]))

    def fits(self, glob: str) -> bool:
        """Whether the glob covers the whole of the path that is really opened."""
        name = folded(self.names[-1])
        if glob == "/" or is_outside(glob, self.root):
            return False
        below = glob.endswith(("/", "\\"))  # a folder, and so all that is in it
        for form in forms_of(glob, self.root):
            # After a leading slash, `*` stays within one name, as in a .gitignore.
            too_deep = form[0] == "/" and name.count("/") >= form.count("/")
            if fnmatchcase(name, form.lstrip("/")) and ("**" in glob or not too_deep):
                return True
            if below and fnmatchcase(name, form.lstrip("/") + "/*"):
                return True
        return False

    def touches(self, glob: str) -> bool:
        """Whether the glob matches any of its names, or any run of parts in one."""
        for pattern in stopping_patterns(glob, self.root):
            if any(fnmatchcase(f"/{folded(name)}/", pattern) for name in self.names):
                return True
        whole = (self.root / self.names[-1]).as_posix().lower()
        return glob.startswith("/") and fnmatchcase(whole, glob.lower())


def hops(path: Path) -> list[Path]:
    """The path, then what it becomes as each link in it is followed."""
    resolved, found = Path(os.path.realpath(path)), [path]
    while path != resolved and len(found) < MAX_LINKS:
        links = [p for p in [*reversed(path.parents), path] if os.path.islink(p)]
        if not links:
            break
        path = links[0].parent / os.readlink(links[0]) / path.relative_to(links[0])
        found.append(path)
    return [*found, resolved] if path != resolved else found


def folded(name: str) -> str:
    """An accent can be stored in two ways, and macOS takes them for the same name."""
    return unicodedata.normalize("NFC", name).lower()


def relative(path: Path, root: Path) -> str:
    return path.relative_to(root).as_posix()


@cache
def stopping_patterns(glob: str, root: Path) -> list[str]:
    """A rule that stops takes every reading, since too wide is the safe mistake."""
    forms = forms_of(glob, root)
    if "[" in glob:  # as in app/[id]/page.tsx
        forms = forms + forms_of(glob.replace("[", "[[]"), root)
    patterns = [f"{form}/*" if form[0] == "/" else f"*/{form}/*" for form in forms]
    # If the rule names a link, it covers that link's own target and no namesake.
    target = Path(os.path.realpath(root / glob))
    is_link = target != Path(os.path.normpath(root / glob))
    if is_link and root in target.parents:
        patterns.append(f"/{folded(relative(target, root))}/*")
    return patterns


@cache
def forms_of(glob: str, root: Path) -> list[str]:
    """What a glob means, in fnmatch's terms. A leading slash ties one to the top."""
    glob = glob.replace("[^", "[!")
    written = [glob, glob.replace("\\", "/"), re.sub(r"\\([^\w*?])", r"\1", glob)]
    forms = list(dict.fromkeys(written))
    for form in forms:  # The list grows as it is read.
        if found := BRACES.search(form):
            before, after = form[: found.start()], form[found.end() :]
            new = [before + word + after for word in re.split(", *", found[1])]
        elif "**/" in form:
            new = [form.replace("**/", "", 1), form.replace("**/", "*/", 1)]
        else:
            continue
        forms += [form for form in new if form and form not in forms]
        if len(forms) > MAX_FORMS:
            raise ValueError("it has too many alternatives")
    return list(dict.fromkeys(from_root(form, root) for form in forms))


def from_root(form: str, root: Path) -> str:
    """`./Docs/`, and the absolute path of that folder, both become `docs`."""
    for path in hops(root / expand_home(form)):
        if (path := Path(os.path.normpath(path))).is_relative_to(root):
            return "*" if path == root else folded(relative(path, root))
    return "*" if form == "/" else folded(Path(form).as_posix())


def is_outside(glob: str, root: Path) -> bool:
    """`/etc/*` is outside. `/build` is the workspace's own, as in a .gitignore."""
    path = root / expand_home(glob)
    if any(Path(os.path.normpath(p)).is_relative_to(root) for p in hops(path)):
        return False
    glob = glob.replace(os.sep, "/")
    if Path(glob).drive or not glob.startswith("/"):
        return True
    top = glob.lstrip("/").partition("/")[0]
    return os.path.lexists(root.anchor + top) and not os.path.lexists(root / top)


def matches_a_file(glob: str, root: Path) -> bool:
    """Among the first few thousand."""
    names = (relative(path, root) for path in islice(root.rglob("*"), 2000))
    patterns = stopping_patterns(glob, root)
    return any(fnmatchcase(f"/{folded(n)}/", p) for n in names for p in patterns)


def literal(path: Path) -> str:
    """A glob for this path and no other."""
    return re.sub(r"[*?[]", r"[\g<0>]", path.as_posix())
