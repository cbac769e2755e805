"""Our client, with your read_reply in place of its own. There is nothing to write."""

from dataclasses import fields
from typing import Any

import httpx

from shared.errors import Interrupted, UsageError
from shared.llm import Message
from shared.llm.client import Listener, Model
from shared.llm.server_errors import refusal
from shared.llm.sse import lines

from .stream import read_reply


def with_your_reader(model: Model) -> Model:
    """The same server, key and settings."""
    if model.api.name != "chat":
        raise UsageError("This lab reads Chat Completions. Add --api chat.")
    return Client(**{f.name: getattr(model, f.name) for f in fields(model) if f.init})


class Client(Model):
    def attempt(self, body: dict[str, Any], ui: Listener, quiet: bool) -> Message:
        """Send one request. Model.complete calls this, and tries again if need be."""
        part = Message(role="assistant", content="", cut_short=True)

        def show(text: str) -> None:
            part["content"] += text
            ui.emit("text", text=text)

        ui.request(str(self.url.copy_with(query=None)), body, quiet)
        content = self.encoder.encode(body)
        headers = {"Content-Type": "application/json", **self.authorization()}
        request = self.http.stream("POST", self.url, content=content, headers=headers)
        try:
            with request as got:
                if not got.is_success:
                    text = got.read().decode(errors="replace")
                    raise self.tidy(refusal(got.status_code, text, got.headers))
                return read_reply(lines(got.iter_bytes()), show)
        except httpx.HTTPError as error:
            raise self.tidy(self.explain(error)) from None
        except KeyboardInterrupt:
            if part["content"].strip():
                raise Interrupted(part) from None
            raise
