"""Pages, results and settings of MCP servers, as the spec and usual files mean them."""

import json
import sys
from contextlib import ExitStack

import pytest

from shared.cli import stages
from shared.options import Options
from shared.ui import UI
from v5_sessions.extras.mcp.config import expanded
from v5_sessions.extras.mcp.servers import start_servers

SERVER = str(stages.ROOT / "tests/fixtures/plain_server.py")
ONE_PAGE = {"start": ["a", None]}


@pytest.fixture
def start(tmp_path):
    def tools_of(cursors, **entry):
        entry |= {"command": sys.executable, "args": [SERVER, json.dumps(cursors)]}
        file = tmp_path / "servers.json"
        file.write_text(json.dumps({"mcpServers": {"plain": entry}}))
        return start_servers(file, running, UI(Options()))["plain"]

    with ExitStack() as running:
        yield tools_of


@pytest.mark.parametrize(
    "empty, names",
    [({"": ["b", None]}, ["a", "b"]), ({"": ["a", ""]}, ["a"]), ({}, ["a"])],
)
def test_an_empty_cursor_is_followed_unless_it_leads_nowhere(start, empty, names):
    assert list(start({"start": ["a", ""], **empty})) == names


def test_a_variable_that_no_shell_could_name_reaches_the_server(start):
    value = "a b $HOME {env} '\""
    assert start(ONE_PAGE, env={"MY-KEY": value})["a"].description == value


def test_a_default_is_for_a_variable_that_is_unset_or_empty(monkeypatch):
    monkeypatch.setenv("SET", "1")
    monkeypatch.setenv("EMPTY", "")
    assert expanded("${SET:-a} ${EMPTY:-b} ${UNSET:-c:/d}${UNSET:-}") == "1 b c:/d"
    assert expanded("${env:SET}") == "1"


def test_a_result_keeps_its_links_and_its_data_and_says_nothing_twice(start):
    call = start(ONE_PAGE)["a"].call

    def result(text, data):
        return call(
            {"content": [{"type": "text", "text": text}], "structuredContent": data}
        )

    link = {"type": "resource_link", "name": "log", "uri": "file:///a.log"}
    assert call({"content": [link]}) == "[link to log: file:///a.log]"
    assert result("Found one.", {"id": 7}) == 'Found one.\n{"id": 7}'
    assert result('{"id":7}', {"id": 7}) == '{"id":7}'
    assert result("seven", {"result": "seven"}) == "seven"
