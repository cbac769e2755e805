"""Runs each stage's checks on that stage and every later one, or on `--folder`."""

import ipaddress
import os
import sys
from pathlib import Path

import pytest
import respx

from harness import IN_BROWSER, Bench
from shared.cli import stages
from shared.cli.flags import SETTINGS
from shared.llm.providers import KEY_VARIABLES


def pytest_addoption(parser):
    parser.addoption("--folder", help="run the stage checks on this folder, not ours")


def pytest_configure(config):
    config.addinivalue_line("markers", "limit: shows what the next stage will lift")


def pytest_generate_tests(metafunc):
    first = getattr(metafunc.module, "STAGE", None)
    if first is None or "folder" not in metafunc.fixturenames:
        return
    last = first if metafunc.definition.get_closest_marker("limit") else 5
    own = metafunc.config.getoption("--folder")
    folders = [Path(own).resolve()] if own else stages.STAGES
    folders = [f for f in folders if first <= stages.number_of(f) <= last]
    metafunc.parametrize("folder", folders, ids=lambda f: f"v{stages.number_of(f)}")


@pytest.fixture
def folder():
    """Outside the stage checks, the agent is the last stage's."""
    return stages.STAGES[-1]


@pytest.fixture
def bench(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("DEEPSEEK_API_KEY", "sk-for-the-tests")
    made = Bench(folder, tmp_path.resolve())
    with respx.mock(assert_all_called=False) as router:
        router.post(url__startswith=Bench.URL).mock(side_effect=made.respond)
        router.route(path__startswith="/api/").respond(404)  # It is no Ollama.
        yield made


@pytest.fixture(autouse=True)
def no_settings(monkeypatch):
    for name in [*SETTINGS, *KEY_VARIABLES, "NO_COLOR", "FORCE_COLOR", "COLUMNS"]:
        monkeypatch.delenv(name, raising=False)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    # As if our environment were activated, so that a command can start Python.
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    # The hook below cannot see into a child process. This stops one from leaving.
    monkeypatch.setenv("ALL_PROXY", "http://127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")


def stay_on_loopback(event, args):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = args[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(args[1], tuple):
        host = args[1][0]
    else:
        return
    try:
        local = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
    except ValueError:
        local = False
    if not local:
        pytest.fail(f"A test tried to leave loopback, for {host}.")


if not IN_BROWSER:  # It has no sockets, and each run there would add one more hook.
    sys.addaudithook(stay_on_loopback)
