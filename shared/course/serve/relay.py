"""Takes Chat Completions from a learner's agent, and asks a provider for the reply.

It translates, and never helps: one attempt, no prompt, no tool and no edit of a reply.
The agent has only a token for this run, and the provider's key stays in this process.
"""

import json
import math
import secrets
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from queue import SimpleQueue
from typing import Any

import httpx

from shared.course.serve import translation
from shared.course.serve.keepsakes import Keepsakes
from shared.errors import ModelError, TooLong
from shared.llm import Message, binding
from shared.llm.client import Model
from shared.llm.usage import counts
from shared.mock import strict, wire
from shared.mock.engine import Listener, error, json_response
from shared.schema import Json

SPEND = 2_000_000  # tokens, in and out
FOR_THE_USER = (401, 402, 403, 502)  # No agent can put these right.
DELTAS = {"text": "content", "reasoning": "reasoning_content"}
Piece = tuple[str, str]  # a field of a delta, and its text


class HungUp(Exception):
    """The agent has stopped reading, so the provider need write no more."""


class Attempt:
    """One request of the agent's. It hears our client as a screen would."""

    def __init__(
        self, body: Json, messages: list[Message], fields: Json, guess: int
    ) -> None:
        self.body, self.messages, self.fields = body, messages, fields
        self.guess = guess  # at the request's tokens
        self.news: SimpleQueue[Piece | Message | ModelError] = SimpleQueue()
        self.thought: list[str] = []
        self.size, self.is_wanted = 0, True

    def cost(self, ending: Message | ModelError) -> int:
        """By the server's counts, or else by an estimate. A refusal costs nothing."""
        if isinstance(ending, ModelError):
            return self.guess + self.size // 4 if self.size else 0
        sent, _, made = counts(ending.get("usage")).values()
        return (sent or self.guess) + (made or self.size // 4)

    def emit(self, kind: str, /, **fields: Any) -> None:
        self.size += len(fields["text"])
        if kind == "reasoning":
            self.thought.append(fields["text"])
        if kind in DELTAS:
            self.news.put((DELTAS[kind], fields["text"]))

    def check(self) -> None:
        if not self.is_wanted:
            raise HungUp

    def request(self, url: str, body: Json, quiet: bool) -> None:
        pass

    def pause(self, seconds: float) -> None:
        pass


class Relay:
    def __init__(self, model: Model, tell: Callable[[str], None], spend: int) -> None:
        self.model, self.tell, self.limit, self.spent = model, tell, spend, 0
        self.token = f"relay-{secrets.token_hex(16)}"
        self.listeners: list[Listener] = []
        self.keepsakes, self.lock = Keepsakes(), threading.Lock()
        self.told: set[int] = set()

    def handle(self, request: httpx.Request) -> httpx.Response:
        given = request.headers.get("Authorization", "").encode()
        if not secrets.compare_digest(given, f"Bearer {self.token}".encode()):
            return error(
                401, 'Send "Authorization: Bearer KEY", with PINOCCHIO_API_KEY.'
            )
        try:
            body, messages, fields = self.accepted(request.content)
        except (ValueError, RecursionError) as problem:
            return error(400, str(problem))
        attempt = Attempt(body, messages, fields, len(request.content) // 4)
        with self.lock:  # It is charged at once, or many at a time would get past.
            if self.spent >= self.limit:
                return self.refusal(402, self.out_of_tokens())
            self.spent += attempt.guess
        if body.get("stream"):
            threading.Thread(target=self.ask, args=[attempt], daemon=True).start()
        else:
            self.ask(attempt)
        return self.response(attempt, bool(body.get("stream")))

    def accepted(self, content: bytes) -> tuple[Json, list[Message], Json]:
        """As strict as the mock, so that a lenient provider hides no bug."""
        try:
            body = dict(json.loads(content))
        except (ValueError, TypeError):
            raise ValueError("The body is not a JSON object in UTF-8.") from None
        relaxed = body | {"thinking": {"type": "disabled"}}
        messages = strict.accepted(relaxed, sys.maxsize)
        if body.get("model") != self.model.name:
            raise ValueError('The "model" must be the value of PINOCCHIO_MODEL.')
        return body, messages, translation.fields_for(self.model.api.name, body)

    def ask(self, attempt: Attempt) -> None:
        """Whatever happens, the attempt's news ends with a reply or an error."""
        ending: Message | ModelError = ModelError("The relay has failed.")
        try:
            ending = self.reply_to(attempt)
        except ModelError as problem:
            ending = problem
        except HungUp:
            pass
        finally:
            with self.lock:
                self.spent += attempt.cost(ending) - attempt.guess
            attempt.news.put(ending)

    def reply_to(self, attempt: Attempt) -> Message:
        listeners = self.listeners  # A slow reply belongs to the run that asked for it.
        model = replace(self.model, extra_body=self.model.extra_body | attempt.fields)
        history = self.keepsakes.restored(attempt.messages)
        tools = attempt.body.get("tools") or []
        reply = model.attempt(model.body(history, tools), attempt, quiet=False)
        binding.bind(reply, history, model.setup(tools))
        self.keepsakes.keep(reply, attempt.messages)
        self.model.window, self.model.density = model.window, model.density
        for listener in listeners:
            listener(attempt.body, attempt.messages, reply)
        return reply

    def response(self, attempt: Attempt, is_stream: bool) -> httpx.Response:
        news = attempt.news.get()
        while isinstance(news, tuple) and not is_stream:
            news = attempt.news.get()
        if isinstance(news, ModelError):
            return self.passed_on(news)
        if isinstance(news, tuple) or is_stream:
            headers = {"Content-Type": "text/event-stream"}
            return httpx.Response(200, headers=headers, content=stream(news, attempt))
        message = translation.for_agent(news, "".join(attempt.thought))
        usage = translation.usage_for_agent(news)
        return json_response(200, wire.whole(message, usage, finish_of(news)))

    def passed_on(self, problem: ModelError) -> httpx.Response:
        """With the provider's own status. If it gave none, the fault is a gateway's."""
        status, wait = problem.http_status, problem.wait
        if status < 400:
            status = 400 if isinstance(problem, TooLong) else 502
        headers = {} if wait is None else {"Retry-After": str(math.ceil(wait))}
        return self.refusal(status, str(problem), headers)

    def refusal(
        self, status: int, text: str, headers: dict[str, str] | None = None
    ) -> httpx.Response:
        if status in FOR_THE_USER and status not in self.told:
            self.told.add(status)
            self.tell(f"pinocchio: {text}")
        return error(status, text, headers)

    def out_of_tokens(self) -> str:
        return (
            f"This run has used {self.spent:,} tokens, of {self.limit:,} allowed. "
            "If that was no runaway loop, raise it with --spend TOKENS."
        )


def stream(news: Piece | Message | ModelError, attempt: Attempt) -> Iterator[bytes]:
    """Text goes on as it comes, and each call when it is whole."""
    try:
        yield wire.chunk({"role": "assistant"})
        while isinstance(news, tuple):
            yield wire.chunk({news[0]: news[1]})
            news = attempt.news.get()
        if not isinstance(news, ModelError):
            calls = translation.for_agent(news, "").get("tool_calls", [])
            usage = translation.usage_for_agent(news)
            yield from wire.streamed({"tool_calls": calls}, usage, finish_of(news))[1:]
        elif news.http_status:  # Otherwise the stream broke off, and so does ours.
            yield wire.event({"error": {"message": str(news)}})
    finally:
        attempt.is_wanted = False


def finish_of(reply: Message) -> str:
    return "length" if reply.get("cut_short") else ""
