"""The model's side. Each request waits here until the step decides on its reply."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from queue import SimpleQueue

import httpx

from shared.course.capstone.step import word
from shared.llm.messages import Message
from shared.mock import server, strict, wire
from shared.mock.engine import error, json_response
from shared.schema import Json

MAX_WAITING = 20  # requests that have no reply yet
NO_WINDOW = 10**9  # A trial checks the size itself, to say more than a server would.


def call(name: str, **arguments: object) -> Json:
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"id": f"call_{word()}", "type": "function", "function": function}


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
    def __init__(self) -> None:
        self.name, self.key, self.url = f"mock-{word()}", f"sk-{word()}{word()}", ""
        self.waiting: SimpleQueue[Request] = SimpleQueue()
        self.received: list[Request] = []
        self.arrival = threading.Event()
        self.complaint = ""  # about a request that never got as far as the queue

    @contextlib.contextmanager
    def serving(self) -> Iterator[None]:
        key = self.key

        class Keyed(server.Connection):
            def do_POST(self) -> None:
                if self.headers.get("Authorization", "").split() == ["Bearer", key]:
                    return super().do_POST()
                wanted = '"Authorization: Bearer KEY", with PINOCCHIO_API_KEY as KEY'
                self.send_error(401, f"It needs the header {wanted}.")

        with server.serving(self.handle) as running:
            running.RequestHandlerClass = Keyed
            running.on_refusal = self.refuse
            self.url = running.url
            try:
                yield
            finally:
                for request in self.received:  # Let the threads that serve them end.
                    request.response.put(error(503, "The step is over."))
                    request.end_stream()

    def handle(self, sent: httpx.Request) -> httpx.Response:
        if self.waiting.qsize() >= MAX_WAITING:
            return self.rejected(f"{MAX_WAITING} others were waiting for a reply.")
        try:
            request = Request(json.loads(sent.content))
        except (ValueError, TypeError, RecursionError):
            return self.rejected("Its body is not a JSON object in UTF-8.")
        self.received.append(request)
        self.waiting.put(request)
        self.arrival.set()
        return request.response.get()

    def rejected(self, why: str) -> httpx.Response:
        self.refuse(400, why)
        return error(400, why)

    def refuse(self, status: int, why: str) -> None:
        said = f"The server refused a request with HTTP {status}. {why}"
        self.complaint = self.complaint or said
