"""From options to a model: which API, which address, which key, which dialect."""

import importlib
import ipaddress
import os
from urllib.request import getproxies, proxy_bypass

import httpx

from shared.errors import UsageError
from shared.llm import ollama
from shared.llm.apis import APIS, Api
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
    api = api_for(options, provider)
    url = address(options.base_url or provider.url, api)
    model = options.model or provider.model
    if not model:
        raise UsageError("This server needs a model's name. Add --model NAME.")
    if not options.uses_mock:
        if options.fault:
            raise UsageError("--fault is for the mock. Use --provider mock with it.")
        settings = http(url), key(provider), options.extra_body
        real = Model(model, url, provider, *settings, api=api)
        if name == "ollama" or (not name and url.port == ollama.PORT):
            fit_to_window(real, options)
        return real
    if api.name != "chat":
        raise UsageError("The mock speaks only --api chat. Add --provider NAME.")
    if model != provider.model:
        raise UsageError(f"Who serves '{model}'? Add --provider or --base-url.")
    transport = importlib.import_module(provider.module).transport(options)
    client = httpx.Client(transport=transport)
    return Model(model, url, provider, client, extra_body=options.extra_body)


def api_for(options: Options, provider: Provider) -> Api:
    """Another address is probably a proxy's, and they all speak Chat Completions."""
    name = options.api or ("chat" if options.base_url else provider.api)
    if name not in APIS:
        raise UsageError(f"Unknown API '{name}'. Use {', '.join(APIS)}.")
    for old, new in APIS[name].renamed.items():
        if options.extra_body.get(old) is not None:
            raise UsageError(
                f"--extra-body has {old}, which --api {name} does not take. "
                f"Use {new} in its place, or add --api chat."
            )
    return APIS[name]


def fit_to_window(model: Model, options: Options) -> None:
    """A stage reads `options.budget` after it has connected, so it gets the new one."""
    window = model.window = ollama.window_of(model.name, model.url, model.http)
    if window == 0:
        model.notices.append(
            "Ollama did not give this model's window. If the model runs here, it "
            "drops older messages with no error once that is full. Upgrade Ollama."
        )
    elif window and (room := ollama.budget_within(window)) < options.budget:
        options.budget = room
        model.notices.append(
            f"Ollama's window for this model is {window:,} tokens, which leaves "
            f"{room:,} for a request. {ollama.RAISE_IT}"
        )


def address(base: str, api: Api) -> httpx.URL:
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
    path = url.path.rstrip("/").removesuffix(api.path)
    return url.copy_with(path=path + api.path)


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
