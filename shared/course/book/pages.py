"""The pages of the book, with every file that they link to."""

from collections.abc import Iterator
from html import escape

from shared.course.book import files
from shared.course.book.code import code_block
from shared.course.book.contents import neighbours
from shared.course.book.front import readme_halves
from shared.course.book.prose import rendered


def page_sections(names: list[str]) -> Iterator[str]:
    """A page is named by its path in the repository, and that is its id too."""
    for name in names:  # The list grows as links are found.
        body = body_of(name, names) + neighbours(name)
        yield f'<section class="page" id="{escape(name)}">{body}</section>'


def body_of(name: str, names: list[str]) -> str:
    if name == "README.md":
        return rendered(name, readme_halves()[1], names)
    title = f'<h1 class="file">{escape(name)}</h1>'
    if files.locate(name).is_dir():
        inside = [path.rpartition("/")[2] for path in files.matching(name, "[!_.]*")]
        listing = "".join(f"- [`{file}`](<{file}>)\n" for file in inside)
        return title + rendered(f"{name}/index", listing, names)
    text, suffix = files.text_of(name), name.rpartition(".")[2]
    if suffix == "md":
        return rendered(name, text, names)
    return title + code_block(text, suffix)
