"""What we use of the official SDK, which is an optional dependency."""

from shared.errors import NotInstalled

try:
    from acp import PROTOCOL_VERSION, Client, RequestError, run_agent
    from acp.connection import StreamEvent
except ImportError:
    raise NotInstalled("acp") from None

__all__ = ["PROTOCOL_VERSION", "Client", "RequestError", "StreamEvent", "run_agent"]
