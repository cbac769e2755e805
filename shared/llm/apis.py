"""The table of APIs. Each has a module of its own, imported only if it is used."""

import importlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, cast

from shared.llm.messages import Message
from shared.llm.providers import Provider
from shared.schema import Json


class Module(Protocol):
    def headers(self, key: str) -> dict[str, str]: ...

    def request(
        self,
        model: str,
        provider: Provider,
        messages: Sequence[Message],
        tools: Sequence[Json],
    ) -> Json: ...

    def read_reply(
        self, chunks: Iterable[bytes], on_piece: Callable[[str, str], None]
    ) -> Message: ...


@dataclass(frozen=True, eq=False)
class Api:
    name: str
    path: str
    limit: str = ""  # The field that limits a reply's length. Empty: the provider's.
    # Fields of Chat Completions that it refuses, and what it has in their place.
    renamed: dict[str, str] = field(default_factory=dict)

    def module(self) -> Module:
        return cast(Module, importlib.import_module(f"shared.llm.{self.name}_api"))


APIS = {
    "chat": Api("chat", "/chat/completions"),
    "messages": Api(
        "messages",
        "/messages",
        limit="max_tokens",
        renamed={
            "max_completion_tokens": "max_tokens",
            "reasoning_effort": '{"output_config": {"effort": ...}}',
            "response_format": '{"output_config": {"format": ...}}',
            "stop": "stop_sequences",
        },
    ),
    "responses": Api(
        "responses",
        "/responses",
        limit="max_output_tokens",
        renamed={
            "max_tokens": "max_output_tokens",
            "max_completion_tokens": "max_output_tokens",
            "reasoning_effort": '{"reasoning": {"effort": ...}}',
            "response_format": '{"text": {"format": ...}}',
        },
    ),
}


def history_in(body: Json) -> list[Any]:
    """The list in a request of any API."""
    return cast(list[Any], body["messages"] if "messages" in body else body["input"])
