"""The fixtures that the tests of the live book share.

A second conftest.py would break the labs' checks, which run pytest in this process.
"""

import pytest
from book_reader import Reader, built, launched


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    return built(tmp_path_factory, "live")


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def shared_reader(browser, book):
    """Python takes seconds to start, so the tests share one."""
    return Reader(browser, book.as_uri())


@pytest.fixture
def reader(shared_reader):
    shared_reader.trouble.clear()
    shared_reader.answer = ""
    yield shared_reader
    assert not shared_reader.trouble
