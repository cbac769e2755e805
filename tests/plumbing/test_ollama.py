"""Ollama cuts a request with no error, so we learn its window and keep inside it."""

import json

import httpx
import pytest
import respx

from harness import say, stream
from shared.cli import dispatch, stages
from shared.errors import TooLong
from shared.llm import user
from shared.llm.endpoint import connect
from shared.options import Options
from shared.ui import UI

ROOT = "http://127.0.0.1:9"
FLAGS = ["--provider", "ollama", "--model", "Fig", "--base-url", f"{ROOT}/v1"]


class Ollama:
    def __init__(self):
        self.about, self.loaded, self.sizes = {"context_length": 4096}, [], []
        self.is_up = True

    def respond(self, request):
        if not self.is_up:
            raise httpx.ConnectError("refused")
        if request.url.path == "/api/generate":
            other = {"name": "other:latest", "context_length": 99}
            self.loaded = [other, {"name": "fig:latest", **self.about}]
        if request.url.path.startswith("/api/"):
            return httpx.Response(200, json={"models": self.loaded})
        self.sizes.append(len(request.content) // 4)
        return stream(say("ok"))


@pytest.fixture
def ollama(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.stdin", None)
    with respx.mock(assert_all_called=False) as router:
        router.route().mock(side_effect=(made := Ollama()).respond)
        yield made


def options(**more):
    return Options(provider="ollama", model="Fig", base_url=f"{ROOT}/v1", **more)


def test_a_long_conversation_is_summarised_before_it_could_be_cut(ollama, capsys):
    agent = stages.load(stages.STAGES[3]).build(options(json=True))
    for _ in range(12):
        agent.turn("word " * 500)
    events = [json.loads(line) for line in capsys.readouterr().out.splitlines()]
    [notice] = [event["text"] for event in events if event["type"] == "notice"]
    assert "4,096" in notice and "OLLAMA_CONTEXT_LENGTH" in notice
    assert agent.context.budget == 3072 and max(ollama.sizes) < 3200


def test_a_budget_that_fits_is_left_alone(ollama):
    ollama.about = {"context_length": 64_000}
    assert not connect(chosen := options()).notices and chosen.budget == 24_000


def test_a_stage_with_no_budget_does_not_send_what_would_be_cut(ollama, capsys):
    assert dispatch.main(["v1", *FLAGS, "-p", "word " * 4000]) == 1
    assert "so it was not sent" in " ".join(capsys.readouterr().err.split())
    assert not ollama.sizes


def test_a_server_that_was_started_late_is_asked_then(ollama):
    ollama.is_up = False
    model = connect(options())
    ollama.is_up = True
    with pytest.raises(TooLong):
        model.complete([user("word " * 4000)], UI(Options()))


def test_a_window_that_is_not_given_gets_a_warning(ollama):
    ollama.about = {}
    assert "did not give" in connect(options()).notices[0]
