"""Chat Completions. Our messages have its shape already, so there is little to do."""

import re
from collections.abc import Sequence

from shared.llm.messages import Message, names_of
from shared.llm.outgoing import outgoing
from shared.llm.providers import Provider
from shared.llm.stream import read_reply
from shared.schema import Json

__all__ = ["headers", "read_reply", "request"]
CACHE = {"cache_control": {"type": "ephemeral"}}


def headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def request(
    model: str, provider: Provider, messages: Sequence[Message], tools: Sequence[Json]
) -> Json:
    body: Json = {"model": model, "stream": True}
    if provider.takes_stream_options:
        body["stream_options"] = {"include_usage": True}
    sent = body["messages"] = outgoing(messages, provider, names_of(tools))
    if tools:
        body["tools"] = list(tools)
    if len(sent) > 1:  # A lone message, as for a summary, will not be sent again.
        if re.match(provider.caches_on_request, model):
            body |= CACHE
        elif re.match(provider.caches_up_to_a_mark, model):
            part = {"type": "text", "text": sent[-1]["content"]}
            sent[-1]["content"] = [part | CACHE]
    return body
