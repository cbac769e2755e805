"""Our requests fit the types of the makers' packages, which can read our streams."""

import json
import subprocess
import sys
import types
import typing
from collections import abc

import anthropic
import httpx
import openai
import pytest
import typing_extensions
from anthropic.types import RawMessageStreamEvent, message_create_params
from native_streams import ARGUMENTS, STREAMS, TOOLS, Line
from openai.types.chat import completion_create_params
from openai.types.responses import ResponseStreamEvent, response_create_params
from pydantic import TypeAdapter

from harness import calls, say
from shared.llm import system, tool_result, user
from shared.llm.messages import note
from shared.mock import server

TYPES = {
    "chat": completion_create_params.CompletionCreateParamsStreaming,
    "messages": message_create_params.MessageCreateParamsStreaming,
    "responses": response_create_params.ResponseCreateParamsStreaming,
}
EVENTS = {"messages": RawMessageStreamEvent, "responses": ResponseStreamEvent}
NAMED = [(api, name) for api in EVENTS for name in STREAMS[api]]


def fits(value, kind):
    """Stricter than pydantic, which lets a TypedDict have fields that it lacks."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if typing_extensions.is_typeddict(kind):
        hints = typing_extensions.get_type_hints(kind, include_extras=True)
        needed = {n for n in hints if typing.get_origin(hints[n]) is typing.Required}
        if not isinstance(value, dict) or not needed <= value.keys() <= hints.keys():
            return False
        return all(fits(value[name], hints[name]) for name in value)
    if origin in (typing.Required, typing.Annotated):
        return fits(value, inner[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, each) for each in inner)
    if origin is typing.Literal:
        return value in inner
    if origin in (list, abc.Iterable):
        return isinstance(value, list) and all(fits(each, inner[0]) for each in value)
    return isinstance(value, origin or kind)


def histories():
    """Each of our streams' replies, whole and after a compaction, and a ragged one."""
    start = [system("Be brief."), user("Read it.")]
    yield start
    yield start[1:]
    for api, name in NAMED:
        reply = Line(api).ask(start, name)
        results = [tool_result(c["id"], "") for c in reply.get("tool_calls", [])]
        yield [*start, reply, *results, note("stopped"), user("More.")]
        yield [start[0], user("A summary."), reply, *results, user("More.")]
    ragged = calls(("no such.tool", '{"a": '), ("read_file", "null"))
    results = [tool_result(made["id"], "error") for made in ragged["tool_calls"]]
    yield [ragged, *results, say(" "), system("Late."), user("a"), user("b")]


@pytest.mark.parametrize("api", TYPES)
@pytest.mark.parametrize("tools", [TOOLS, []], ids=["tools", "none"])
def test_every_request_fits_its_makers_type(api, tools, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "k")
    line = Line(api, provider="openai")
    for history in histories():
        line.ask(history, tools=tools)
        assert fits(line.bodies[-1], TYPES[api]), line.sent
    assert api == "chat" or any("SIGNED" in json.dumps(b) for b in line.bodies) == bool(
        tools
    )


def test_the_check_of_types_can_fail():
    (line := Line("messages")).ask([user("a")])
    line.bodies[-1]["messages"][0]["content"][0]["size"] = 1
    assert not fits(line.bodies[-1], TYPES["messages"])


@pytest.mark.parametrize("api, name", NAMED)
def test_the_makers_package_reads_our_stream_as_we_do(api, name, monkeypatch):
    text = STREAMS[api][name]
    for line in text.splitlines():
        if line.startswith("data:") and '"ping"' not in line:
            TypeAdapter(EVENTS[api]).validate_json(line[5:])
    monkeypatch.setattr(server, "diverted", lambda *_: None)
    response = httpx.Response(
        200, text=text, headers={"Content-Type": "text/event-stream"}
    )
    with server.serving(lambda _: response) as served:
        given = {"base_url": served.url, "api_key": "k", "max_retries": 0}
        said, ids = (by_anthropic if api == "messages" else by_openai)(given)
    ours = Line(api).ask([user("a")], name)
    assert said == ours["content"]
    assert ids == [made["id"] for made in ours.get("tool_calls", [])]


def by_anthropic(given):
    request = {"model": "m", "max_tokens": 9, "messages": []}
    with anthropic.Anthropic(**given).messages.stream(**request) as stream:
        blocks = stream.get_final_message().content
    uses = [block for block in blocks if block.type == "tool_use"]
    assert all(use.input in ({}, json.loads(ARGUMENTS)) for use in uses)
    return "".join(getattr(b, "text", "") for b in blocks), [use.id for use in uses]


def by_openai(given):
    with openai.OpenAI(**given).responses.stream(model="m", input="a") as stream:
        *_, last = stream
    made = [item for item in last.response.output if item.type == "function_call"]
    return last.response.output_text, [item.call_id for item in made]


@pytest.mark.parametrize("api", TYPES)
def test_an_api_that_is_not_in_use_is_not_imported(api, tmp_path):
    flags = ["--base-url", "http://127.0.0.1:9", "--model", "m", "--api", api]
    run = (
        "from shared.cli.dispatch import main; import sys; main(); print(*sys.modules)"
    )
    argv = [sys.executable, "-c", run, "v5", *flags, "-p", "hi"]
    names = subprocess.check_output(argv, cwd=tmp_path, text=True).split()
    assert [n for n in names if n.endswith("_api") and "shared" in n] == [
        f"shared.llm.{api}_api"
    ]
    assert not {"anthropic", "openai"} & set(names)
