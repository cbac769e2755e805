"""A streaming Chat Completions client, and the messages that it carries."""

from shared.llm.client import Model
from shared.llm.endpoint import connect
from shared.llm.messages import Message, ToolCall, system, tool_result, user

__all__ = ["Message", "Model", "ToolCall", "connect", "system", "tool_result", "user"]
