"""The relay's translation of a request's fields, and of a reply."""

from collections.abc import Callable
from typing import Any

from shared.llm import Message
from shared.llm.usage import counts
from shared.schema import Json
from shared.text import one_line

OURS = ("model", "messages", "tools", "stream", "stream_options")
LOST = ("logprobs", "top_logprobs", "audio", "functions", "function_call")  # in a reply
SAME = {
    "messages": ("temperature", "top_p"),
    "responses": ("temperature", "top_p", "parallel_tool_calls"),
}
CHOICES = {"auto": "auto", "none": "none", "required": "any"}


def choice_for_messages(choice: Any) -> Json:
    if isinstance(choice, str):
        return {"tool_choice": {"type": CHOICES[choice]}}
    return {"tool_choice": {"type": "tool", "name": choice["function"]["name"]}}


def choice_for_responses(choice: Any) -> Json:
    if isinstance(choice, str):
        return {"tool_choice": choice}
    return {"tool_choice": {"type": "function", "name": choice["function"]["name"]}}


RENAMED: dict[str, dict[str, Callable[[Any], Json]]] = {
    "messages": {
        "max_tokens": lambda limit: {"max_tokens": limit},
        "max_completion_tokens": lambda limit: {"max_tokens": limit},
        "stop": lambda at: {"stop_sequences": [at] if isinstance(at, str) else at},
        "tool_choice": choice_for_messages,
    },
    "responses": {
        "max_tokens": lambda limit: {"max_output_tokens": limit},
        "max_completion_tokens": lambda limit: {"max_output_tokens": limit},
        "reasoning_effort": lambda effort: {"reasoning": {"effort": effort}},
        "tool_choice": choice_for_responses,
    },
}


def fields_for(api: str, body: Json) -> Json:
    """The agent's fields in this API's words. A ValueError names one with none."""
    fields: Json = {}
    for name, value in body.items():
        if name in OURS or value is None or (name, value) == ("n", 1):
            continue
        try:
            if name == "n" or (name in LOST and value):
                raise KeyError(name)
            is_same = api == "chat" or name in SAME[api]
            fields |= {name: value} if is_same else RENAMED[api][name](value)
        except (KeyError, TypeError):
            raise ValueError(
                f'The relay cannot pass on this "{one_line(name, 60)}" with --api '
                f"{api}. Leave it out, or give that API's own field in --extra-body."
            ) from None
    return fields


def for_agent(reply: Message, thought: str) -> Json:
    """In the shape that the lessons show, whatever the provider's was."""
    message: Json = {"role": "assistant", "content": reply["content"]}
    if thought:
        message["reasoning_content"] = thought
    if calls := reply.get("tool_calls"):
        message["tool_calls"] = [
            {"id": call["id"], "type": "function", "function": call["function"]}
            for call in calls
        ]
    return message


def usage_for_agent(reply: Message) -> Json | None:
    sent, cached, made = counts(reply.get("usage")).values()
    if sent is None or made is None:
        return None
    usage: Json = {"prompt_tokens": sent, "completion_tokens": made}
    usage["total_tokens"] = sent + made
    if cached is not None:
        usage["prompt_tokens_details"] = {"cached_tokens": cached}
    return usage
