"""One request to a model: sent, streamed, and tried again where that can help.

The reply is returned as the server gave it, with one addition: from a local server,
a reply that is nothing but a call written as text is also given that call.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import httpx

from shared.errors import Interrupted, ModelError, TooLong
from shared.llm import binding, ollama
from shared.llm.apis import APIS, Api
from shared.llm.encoding import Encoder
from shared.llm.messages import Message, names_of
from shared.llm.providers import GENERIC_KEY, Provider
from shared.llm.server_errors import Transient, advice_on_connecting, refusal
from shared.llm.usage import counts
from shared.llm.written_calls import read_written_calls, wants_text
from shared.schema import Json
from shared.text import clean, one_line

PAUSES = (0.5, 1, 2)  # seconds before each retry, unless the server names a wait
MAX_WAIT = 120
EMPTY = (
    "The model's reply was empty, or all reasoning. Ask again; "
    "if it keeps happening, raise its output limit or its window."
)
CUT_SHORT = (
    "The reply was cut short by the server's output limit or filter. "
    "To raise the limit, set {limit} in --extra-body."
)


class Listener(Protocol):
    """What a request needs of the screen. `check` raises if the user has cancelled."""

    def emit(self, kind: str, /, **fields: Any) -> None: ...
    def request(self, url: str, body: Json, quiet: bool) -> None: ...
    def pause(self, seconds: float) -> None: ...
    def check(self) -> None: ...


@dataclass
class Model:
    name: str
    url: httpx.URL
    provider: Provider
    http: httpx.Client
    key: str = field(default="", repr=False)
    extra_body: Json = field(default_factory=dict)
    # The server's last count of tokens, over our guess of one for every four bytes.
    density: float = 1
    api: Api = APIS["chat"]
    window: int | None = 0  # Ollama's, in tokens. None: we have still to learn it.
    notices: list[str] = field(default_factory=list)  # to show at the next request
    encoder: Encoder = field(default_factory=Encoder, init=False, repr=False)

    def complete(
        self,
        messages: Sequence[Message],
        ui: Listener,
        tools: Sequence[Json] = (),
        *,
        quiet: bool = False,
    ) -> Message:
        """The model's next message. Unless `quiet`, it streams to the screen."""
        while self.notices:
            ui.emit("notice", text=self.notices.pop(0))
        body = self.body(messages, tools)
        reply = self.send(body, ui, quiet)
        if notice := self.finish(reply, messages, tools):
            ui.emit("notice", text=notice)
        ui.emit("reply", message=reply, usage=reply.get("usage", {}), quiet=quiet)
        if reply.get("cut_short") and not quiet:
            limit = self.api.limit or self.provider.limit
            ui.emit("notice", text=CUT_SHORT.format(limit=limit))
        if not reply["content"].strip() and not reply.get("tool_calls"):
            raise ModelError(EMPTY)
        return reply

    def send(self, body: Json, ui: Listener, quiet: bool) -> Message:
        pauses = list(PAUSES)
        while True:
            try:
                return self.attempt(body, ui, quiet)
            except Transient as error:
                if not pauses:
                    raise ModelError(f"{error} That was the last try.") from error
                pause = pauses.pop(0)
                wait = pause if error.wait is None else error.wait
                if wait > MAX_WAIT:
                    raise ModelError(f"{error} Try again in {wait:.0f} s.") from error
                ui.emit("retry", text=str(error), seconds=wait)
                ui.pause(wait)

    def body(self, messages: Sequence[Message], tools: Sequence[Json]) -> Json:
        valid = binding.still_valid(messages, self.setup(tools))
        body = self.api.module().request(self.name, self.provider, valid, tools)
        if self.window and "max_tokens" in body:
            body["max_tokens"] = min(body["max_tokens"], self.window)
        if not self.extra_body.get("stream", True):
            body.pop("stream_options", None)
        body |= self.extra_body
        if not tools:
            body |= {"tool_choice": None, "parallel_tool_calls": None}
        return {name: value for name, value in body.items() if value is not None}

    def setup(self, tools: Sequence[Json]) -> object:
        """What signed reasoning depends on, beside the messages before it."""
        return [self.api.name, self.name, tools]

    def finish(
        self, reply: Message, messages: Sequence[Message], tools: Sequence[Json]
    ) -> str:
        """Make a reply ready to be kept. Returns what to tell the user, if anything."""
        binding.bind(reply, messages, self.setup(tools))
        names = [] if wants_text(self.extra_body) else names_of(tools)
        return read_written_calls(reply, names, self.provider.is_local)

    def check_size(self, content: bytes) -> None:
        if self.window is None:
            self.window = ollama.window_of(self.name, self.url, self.http)
        size = round(len(content) * self.density / 4)
        if self.window and size > self.window:
            raise TooLong(
                f"The request has about {size:,} tokens, and Ollama's maximum context "
                f"length is {self.window:,}, so it was not sent. {ollama.RAISE_IT}"
            )

    def attempt(self, body: Json, ui: Listener, quiet: bool) -> Message:
        shown = []

        def on_piece(kind: str, text: str) -> None:
            ui.check()  # A summary can be cancelled too.
            if not quiet:
                shown.append(text if kind == "text" else "")
                ui.emit(kind, text=text)

        content = self.encoder.encode(body)
        self.check_size(content)
        ui.request(str(self.url.copy_with(query=None)), body, quiet)
        headers = {"Content-Type": "application/json", **self.authorization()}
        request = self.http.stream("POST", self.url, content=content, headers=headers)
        try:
            with request as response:
                if response.is_success:
                    chunks = response.iter_bytes()
                    reply = self.api.module().read_reply(chunks, on_piece)
                    keep_connection(response, chunks)
                    if counted := counts(reply.get("usage"))["tokens_in"]:
                        self.density = min(max(4 * counted / len(content), 1), 4)
                    return reply
                text = next(response.iter_bytes(65_536), b"").decode(errors="replace")
                raise refusal(response.status_code, text, response.headers)
        except httpx.HTTPError as error:
            raise self.tidy(self.explain(error)) from None
        except ModelError as error:
            raise self.tidy(error) from None
        except KeyboardInterrupt:
            if not (text := clean("".join(shown))).strip():
                raise
            part = Message(role="assistant", content=text, cut_short=True)
            raise Interrupted(part) from None

    def authorization(self) -> dict[str, str]:
        return self.api.module().headers(self.key)

    def explain(self, error: httpx.HTTPError) -> ModelError:
        unreachable = httpx.ConnectError | httpx.ConnectTimeout | httpx.ProxyError
        if isinstance(error, unreachable):
            host, advice = self.url.netloc.decode(), advice_on_connecting(str(error))
            return ModelError(f"Cannot reach {host}: {error}. {advice}")
        if isinstance(error, httpx.TimeoutException):
            return ModelError("The server did not answer in time. Try again later.")
        # A server may close an idle connection just as we use it. No need to wait.
        stale = isinstance(error, httpx.RemoteProtocolError)
        return Transient(f"The connection broke: {error}", 0 if stale else None)

    def tidy(self, error: ModelError) -> ModelError:
        """One line that ends with what to do, and has no key even if one was echoed."""
        text = str(error).replace("{key}", self.provider.key_variable or GENERIC_KEY)
        if len(self.key) >= 6:  # A shorter one is a placeholder, and may be a word.
            text = text.replace(self.key, "[key]")
        if len(text) > 500:
            text = f"{text[:350]} ... {text[-120:]}"
        error.args = (one_line(text, 2000),)
        return error


def keep_connection(response: httpx.Response, chunks: Iterator[bytes]) -> None:
    """httpx reuses a connection only if it saw the body end, and we stop at [DONE].

    We read on only if all of it has come: a stream may be held open for ever.
    """
    if response.headers.get("content-length") == str(response.num_bytes_downloaded):
        list(chunks)
