"""One request to a model, and the messages that it carries."""

from shared.llm.messages import Message, ToolCall, note, system, tool_result, user

__all__ = ["Message", "ToolCall", "note", "system", "tool_result", "user"]
