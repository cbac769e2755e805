"""The model's side. Each request waits here until the step decides on its reply."""

import json
import threading
import time
from queue import SimpleQueue

import httpx

from shared.course.capstone.chance import Chance
from shared.llm.messages import Message
from shared.mock import strict, wire
from shared.mock.engine import error, json_response
from shared.schema import Json

MAX_WAITING = 20  # requests that have no reply yet
NO_WINDOW = 10**9  # A trial checks the size itself, to say more than a server would.


def assistant(text: str) -> Json:
    return {"role": "assistant", "content": text}


class Request:
    def __init__(self, body: Json) -> None:
        self.body, self.arrived = body, time.monotonic()
        self.messages: list[Message] = []  # empty if it is not valid
        self.flaw = ""
        self.response: SimpleQueue[httpx.Response] = SimpleQueue()
        self.chunks: SimpleQueue[bytes | None] = SimpleQueue()
        try:  # Reasoning has a step of its own, and is not asked for in the others.
            relaxed = {**body, "thinking": {"type": "disabled"}}
            self.messages = strict.accepted(relaxed, NO_WINDOW)
        except ValueError as problem:
            self.flaw = str(problem)

    def text(self, role: str = "") -> str:
        """The content of all of its messages, or of those with one role."""
        chosen = [m for m in self.messages if role in ("", m["role"])]
        return "\n".join(message["content"] for message in chosen)

    def result(self, made: Json) -> str | None:
        for message in self.messages:
            if message.get("tool_call_id") == made["id"]:
                return message["content"]
        return None

    def tools(self) -> dict[str, Json]:
        if self.body.get("tool_choice") == "none":
            return {}
        functions = [tool["function"] for tool in self.body.get("tools") or []]
        return {function["name"]: function for function in functions}

    def size(self) -> int:
        return strict.size_of(self.body)

    def usage(self, message: Json) -> Json:
        sent, made = self.size(), len(json.dumps(message)) // 4
        counts = {"prompt_tokens": sent, "completion_tokens": made}
        return {**counts, "total_tokens": sent + made}

    def send(self, message: Json) -> None:
        """A whole reply, streamed if the request asks for that."""
        usage = self.usage(message)
        if self.body.get("stream"):
            self.begin_stream(b"".join(wire.streamed(message, usage)))
            self.end_stream()
        else:
            self.response.put(json_response(200, wire.whole(message, usage)))

    def begin_stream(self, data: bytes) -> None:
        self.chunks.put(data)
        headers = {"Content-Type": "text/event-stream"}
        content = iter(self.chunks.get, None)
        self.response.put(httpx.Response(200, headers=headers, content=content))

    def end_stream(self, data: bytes = b"") -> None:
        self.chunks.put(data)
        self.chunks.put(None)


class Model:
    def __init__(self, chance: Chance) -> None:
        self.name, self.url = f"mock-{chance.word()}", ""
        self.key = f"sk-{chance.word()}{chance.word()}"
        self.waiting: SimpleQueue[Request] = SimpleQueue()
        self.received: list[Request] = []
        self.arrival = threading.Event()
        self.complaint = ""  # about a request that never got as far as the queue

    def handle(self, sent: httpx.Request) -> httpx.Response:
        return self.receive(sent).get()

    def receive(self, sent: httpx.Request) -> SimpleQueue[httpx.Response]:
        """Where the response will be put."""
        if sent.headers.get("Authorization", "").split() != ["Bearer", self.key]:
            wanted = '"Authorization: Bearer KEY", with PINOCCHIO_API_KEY as KEY'
            return self.rejected(401, f"It needs the header {wanted}.")
        if self.waiting.qsize() >= MAX_WAITING:
            return self.rejected(400, f"{MAX_WAITING} others were waiting for a reply.")
        try:
            request = Request(json.loads(sent.content))
        except (ValueError, TypeError, RecursionError):
            return self.rejected(400, "Its body is not a JSON object in UTF-8.")
        self.received.append(request)
        self.waiting.put(request)
        self.arrival.set()
        return request.response

    def close(self) -> None:
        """Let the threads that serve the requests end."""
        for request in self.received:
            request.response.put(error(503, "The step is over."))
            request.end_stream()

    def rejected(self, status: int, why: str) -> SimpleQueue[httpx.Response]:
        self.refuse(status, why)
        response: SimpleQueue[httpx.Response] = SimpleQueue()
        response.put(error(status, why))
        return response

    def refuse(self, status: int, why: str) -> None:
        said = f"The server refused a request with HTTP {status}. {why}"
        self.complaint = self.complaint or said
