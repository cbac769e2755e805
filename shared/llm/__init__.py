"""One request to a Chat Completions server, and the messages that it carries."""

from shared.llm.messages import Message, ToolCall, system, tool_result, user

__all__ = ["Message", "ToolCall", "system", "tool_result", "user"]
