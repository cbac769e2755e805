"""The search extra obeys the gate. The lab write-search checks the tool itself."""

import os

import pytest

from harness import call, posix, say
from v5_sessions.extras.search import tool


def search(bench, path=".", **options):
    replies = [call("search", pattern="cedar", path=path), say("ok")]
    bench.talk("cedar", replies=replies, extras=["search"], **options)
    assert not bench.shown("question")
    return bench.results[0]


@pytest.fixture(autouse=True)
def project(bench):
    (bench.dir / "a/private").mkdir(parents=True)
    (bench.dir / "a/open.txt").write_bytes(b"\xef\xbb\xbfcedar one\r\n")
    for name in [".env", "a/Server.KEY", "a/private/plan.txt", "../outside"]:
        (bench.dir / name).write_text("cedar SECRET")


@pytest.mark.parametrize("denied", ["read_file", "list_dir", "search", "*"])
def test_it_skips_secrets_the_session_and_what_is_denied_even_under_yes(bench, denied):
    options = {"deny": [f"{denied}:private"], "session": bench.dir / "chat.jsonl"}
    assert search(bench, yes=True, **options) == "a/open.txt:1: cedar one"


def test_what_it_skips_is_never_opened(bench, monkeypatch):
    opened, read = [], tool.read_lines
    monkeypatch.setattr(tool, "read_lines", lambda p: opened.append(p.name) or read(p))
    search(bench, "a", deny=["read_file:plan.txt"])
    assert opened == ["open.txt"]


@pytest.mark.parametrize("path", [".env", "a/private", "a/private/../Server.KEY", ".."])
def test_naming_a_protected_path_is_an_error(bench, path):
    result = search(bench, path, deny=["read_file:private"])
    assert result.startswith("error:") and "SECRET" not in result


def test_denying_dotfiles_does_not_deny_the_folder_named_dot(bench):
    assert "cedar one" in search(bench, deny=["read_file:.*"])
    assert "cedar one" in search(bench, "")
    assert search(bench, deny=["read_file"]).startswith("error:")


def test_a_rule_that_allows_a_secret_lets_it_be_searched(bench):
    assert ".env:1:" in search(bench, ".env", allow=["read_file:.env"])


@posix
def test_no_link_gets_around_the_rules(bench):
    links = {"one": ".env", "two": "a/private/plan.txt", "three": "a/private"}
    links |= {"four": "../outside", "five.pem": "notes.txt", "loop": "loop"}
    for name, target in links.items():
        os.symlink(target, bench.dir / name)
    assert search(bench, deny=["read_file:private"]) == "a/open.txt:1: cedar one"
    for name in links:
        assert search(bench, name, deny=["read_file:private"]).startswith("error:")


def test_a_name_that_a_shell_would_expand_is_only_a_name(bench):
    (bench.dir / "~ada").mkdir()
    (bench.dir / "~ada/x").write_text("cedar two")
    assert "~ada/x:1: cedar two" in search(bench)


def test_it_says_what_it_did_not_read(bench):
    (bench.dir / "big.log").write_text("spam\n" * 2_200_000 + "cedar\n")
    assert "Only the first 10 MB of big.log" in search(bench, "big.log")
