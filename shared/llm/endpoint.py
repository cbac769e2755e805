"""From options to a model: which address, which key, which dialect."""

import importlib
import ipaddress
import os
from urllib.request import getproxies, proxy_bypass

import httpx

from shared.errors import UsageError
from shared.llm.client import Model
from shared.llm.providers import COMPATIBLE, GENERIC_KEY, PROVIDERS, Provider
from shared.llm.sse import MAX_SILENCE
from shared.options import Options

TIMEOUT = httpx.Timeout(MAX_SILENCE, connect=5)


def connect(options: Options) -> Model:
    if isinstance(options.client, Model):
        return options.client
    name = options.provider or ("" if options.base_url else "mock")
    if name and name not in PROVIDERS:
        raise UsageError(f"Unknown provider '{name}'. Use {', '.join(PROVIDERS)}.")
    provider = PROVIDERS.get(name, COMPATIBLE)
    url = address(options.base_url or provider.url)
    model = options.model or provider.model
    if not model:
        raise UsageError("This server needs a model's name. Add --model NAME.")
    if not options.uses_mock:
        if options.fault:
            raise UsageError("--fault is for the mock. Use --provider mock with it.")
        return Model(model, url, provider, http(url), key(provider), options.extra_body)
    if model != provider.model:
        raise UsageError(f"Who serves '{model}'? Add --provider or --base-url.")
    transport = importlib.import_module(provider.module).transport(options)
    client = httpx.Client(transport=transport)
    return Model(model, url, provider, client, extra_body=options.extra_body)


def address(base: str) -> httpx.URL:
    advice = "Write --base-url like http://localhost:8080/v1."
    try:
        url = httpx.URL(base.strip())
        url.raw_host.decode("ascii").encode("idna")  # as the socket will
        sound = url.scheme in ("http", "https") and 0 < (url.port or 80) < 65_536
        sound = sound and bool(url.host) and "%" not in url.host
    except (httpx.InvalidURL, ValueError):
        sound = False
    if not sound:
        raise UsageError(f"The server's address is not a valid URL. {advice}")
    if url.userinfo:
        raise UsageError(f"Keep secrets out of the URL. Put the key in {GENERIC_KEY}.")
    path = url.path.rstrip("/").removesuffix("/chat/completions")
    return url.copy_with(path=path + "/chat/completions")


def key(provider: Provider) -> str:
    variable = provider.key_variable or GENERIC_KEY
    value = os.environ.get(variable, "").strip()
    if provider.key_variable and not value:
        raise UsageError(f"Set {variable} in your shell. (No .env file is read.)")
    if not all("!" <= char <= "~" for char in value):
        raise UsageError(f"{variable} has a space or odd character. Paste it again.")
    return value


def http(url: httpx.URL) -> httpx.Client:
    try:
        # Plain HTTP has no certificates to check, and loading them is slow.
        way = httpx.HTTPTransport(verify=url.scheme == "https", proxy=proxy_for(url))
        return httpx.Client(timeout=TIMEOUT, transport=way)
    except (ImportError, ValueError, httpx.InvalidURL):
        advice = "Unset ALL_PROXY, or set HTTPS_PROXY to an http:// address."
        raise UsageError(f"Your proxy setting cannot be used. {advice}") from None
    except OSError as error:
        advice = "Check SSL_CERT_FILE and SSL_CERT_DIR."
        raise UsageError(f"Cannot load certificates: {error}. {advice}") from None


def proxy_for(url: httpx.URL) -> str | None:
    """httpx would choose one itself, but fails on an IPv6 range in NO_PROXY."""
    if is_loopback(url.host) or any(map(proxy_bypass, [url.host, url.netloc.decode()])):
        return None
    proxy = getproxies().get(url.scheme) or getproxies().get("all")
    return f"http://{proxy}" if proxy and "://" not in proxy else proxy


def is_loopback(host: str) -> bool:
    try:
        ip = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
    return ip.is_loopback or ip.is_unspecified
