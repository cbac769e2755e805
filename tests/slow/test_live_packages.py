"""What the live book takes from npm is pinned, and fetched once."""

import os
from dataclasses import replace

import pytest

from shared.cli import dispatch
from shared.course.book.live.vendor import Package, cache_folder, integrity_of
from shared.errors import Failure

TOY = Package("toy", "1.0.0", integrity_of(b"toy"))


@pytest.fixture(autouse=True)
def no_npm_and_no_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", str(tmp_path))


@pytest.fixture
def npm(tmp_path):
    def write(script):
        (tmp_path / "npm").write_text(f"#!/bin/sh\n{script}\n")
        os.chmod(tmp_path / "npm", 0o755)

    return write


def test_without_npm_it_says_what_to_do_and_writes_nothing(tmp_path, capsys):
    assert dispatch.main(["book", "--live", str(tmp_path / "book.html")]) == 2
    assert "Install Node.js" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_a_package_is_fetched_once_and_again_only_if_its_copy_is_damaged(npm):
    npm("printf toy > toy-1.0.0.tgz")
    assert TOY.archive() == b"toy"
    npm("echo ENOTFOUND >&2; exit 1")
    assert TOY.archive() == b"toy"
    (cache_folder() / "toy-1.0.0.tgz").write_bytes(b"damaged")
    with pytest.raises(Failure, match=r"Are you online\? ENOTFOUND"):
        TOY.archive()


def test_a_package_with_another_hash_is_neither_used_nor_kept(npm):
    npm("printf toy > toy-1.0.0.tgz")
    with pytest.raises(Failure, match="pinned hash"):
        replace(TOY, integrity=integrity_of(b"another")).archive()
    assert not cache_folder().exists()
