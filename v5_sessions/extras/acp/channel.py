"""From an agent's thread to the editor. The SDK is async, so it has a loop of its own.
Nothing here waits, and messages leave in the order in which they were sent."""

import asyncio
import json
from concurrent.futures import Future
from typing import Any

from shared.schema import Json
from shared.text import clean

from .sdk import Client, RequestError


class Channel:
    def __init__(self, client: Client, session_id: str) -> None:
        self.client, self.session_id = client, session_id
        self.loop = asyncio.get_running_loop()
        self.known = asyncio.Event()  # The editor has been told the session's id.

    def send(self, *updates: Json) -> None:
        for update in updates:
            asyncio.run_coroutine_threadsafe(self.notify(update), self.loop)

    def ask(self, call: Json, choices: list[Json]) -> Future[Json | None]:
        return asyncio.run_coroutine_threadsafe(self.request(call, choices), self.loop)

    async def notify(self, update: Json) -> None:
        await self.known.wait()
        await self.client.session_update(self.session_id, sendable(update))

    async def request(self, call: Json, choices: Any) -> Json | None:
        """None if the editor gave no proper answer."""
        ask = self.client.request_permission
        try:
            answer = await ask(self.session_id, sendable(call), choices)
        except (RequestError, ValueError, ConnectionError):
            return None
        return answer.outcome.model_dump(by_alias=True)


def sendable(message: Json) -> Any:
    """A file's name or a model's text may hold half a character, which JSON may not."""
    return json.loads(clean(json.dumps(message, ensure_ascii=False)))
