"""Puts a handler such as the mock's on a loopback port."""

import contextlib
import socketserver
import sys
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler
from typing import Any

import httpx

from shared.mock.engine import error, json_response

DEFAULT_PORT = 8765
DEFAULT_URL = f"http://127.0.0.1:{DEFAULT_PORT}/v1"
MAX_BODY = 4_000_000  # bytes: several times what the mock's window holds
Handler = Callable[[httpx.Request], httpx.Response]
MODEL = {"id": "mock", "object": "model", "created": 0, "owned_by": "pinocchio"}


class Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 128  # A whole class may connect in the same instant.
    allow_reuse_address = sys.platform != "win32"  # There it would share a port.

    def __init__(self, handler: Handler, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Connection)
        self.handler = handler
        self.on_refusal: Callable[[int, str], None] = lambda status, text: None
        self.url = f"http://127.0.0.1:{self.server_address[1]}/v1"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), OSError):  # A client may hang up.
            super().handle_error(request, client_address)


@contextlib.contextmanager
def serving(handler: Handler) -> Iterator[Server]:
    """A server on a free port, in the background."""
    with Server(handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def diverted(method: str, path: str, url: str) -> httpx.Response | None:
    """The answer to any request but the one that asks the model."""
    route = path.partition("?")[0].rstrip("/")
    if (method, route) == ("GET", "/v1/models"):
        return json_response(200, {"object": "list", "data": [MODEL]})
    advice = f"POST your JSON to {url}/chat/completions"
    if route != "/v1/chat/completions":
        return error(404, advice)
    return None if method == "POST" else error(405, advice)


class Connection(BaseHTTPRequestHandler):
    server: Server
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    timeout = 30

    def do_POST(self) -> None:
        if other := diverted(self.command, self.path, self.server.url):
            if not other.is_error:
                return self.send(other)
            return self.send_error(other.status_code, other.json()["error"]["message"])
        try:
            body = self.read_body()
        except OverflowError:
            return self.send_error(413, "The request is over 4 MB. Send less.")
        except ValueError:
            return self.send_error(400, "The body's length is not as it was declared.")
        url = f"{self.server.url}/chat/completions"
        headers = {b"Authorization": self.headers.get("Authorization", "").encode()}
        request = httpx.Request("POST", url, headers=headers, content=body)
        self.send(self.server.handler(request))

    do_GET = do_PUT = do_PATCH = do_DELETE = do_OPTIONS = do_HEAD = do_POST

    def read_body(self) -> bytes:
        if "chunked" not in self.headers.get("Transfer-Encoding", "").lower():
            return self.read(int(self.headers.get("Content-Length", "0")), MAX_BODY)
        body = bytearray()
        while size := int(self.rfile.readline(100).partition(b";")[0], 16):
            body += self.read(size, MAX_BODY - len(body))
            self.rfile.readline(2)
        self.rfile.readline(2)
        return bytes(body)

    def read(self, size: int, room: int) -> bytes:
        if size > room:
            raise OverflowError
        if size < 0 or len(data := self.rfile.read(size)) < size:
            raise ValueError
        return data

    def send(self, response: httpx.Response) -> None:
        self.send_response(response.status_code)
        for name in ("Content-Type", "Content-Length", "Retry-After", "Connection"):
            if name in response.headers:
                self.send_header(name, response.headers[name])
        chunked = "Content-Length" not in response.headers
        if chunked and self.request_version == "HTTP/1.0":  # which has no chunks
            chunked, self.close_connection = False, True
        if chunked:
            self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for chunk in filter(None, response.iter_bytes()):
            self.wfile.write(
                b"%x\r\n%s\r\n" % (len(chunk), chunk) if chunked else chunk
            )
        self.wfile.write(b"0\r\n\r\n" if chunked else b"")

    def send_error(
        self, code: int, message: str | None = None, explain: str | None = None
    ) -> None:
        text = message or "That is not an HTTP request."
        self.server.on_refusal(code, text)
        self.request_version = self.protocol_version
        self.send(error(code if code < 500 else 400, text, {"Connection": "close"}))
        # Closing on unread data would reset the connection, and lose our answer.
        self.connection.settimeout(1)
        with contextlib.suppress(OSError):
            for _ in range(100):
                if not self.rfile.read(1_000_000):
                    break

    def log_message(self, format: str, *args: Any) -> None:
        pass
