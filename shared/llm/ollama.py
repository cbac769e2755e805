"""Ollama cuts a request that is over its window, with no error. So we ask its size."""

import sys

import httpx

from shared.llm.usage import number
from shared.text import one_line

PORT = 11434
RAISE_IT = "To raise it, start Ollama with OLLAMA_CONTEXT_LENGTH=64000."
MAX_REPLY = 8000  # tokens that a budget leaves free, or else a quarter of the window


def window_of(model: str, url: httpx.URL, http: httpx.Client) -> int | None:
    """In tokens. It is 0 if Ollama does not say, and None if it cannot load the model.

    The window is chosen as a model is loaded, so only a loaded one has a size to give.
    """
    root = url.path.rpartition("/v1/")[0]
    listing, load = (url.copy_with(path=f"{root}/api/{x}") for x in ("ps", "generate"))

    def loaded() -> object:
        names = model.lower(), f"{model.lower()}:latest"
        models = http.get(listing, timeout=5).raise_for_status().json()["models"]
        return next((each for each in models if each["name"].lower() in names), None)

    try:
        if loaded() is None:
            print(one_line(f"Ollama is loading {model}.", 200), file=sys.stderr)
        # Even so, since another program may have loaded it with another window.
        http.post(load, json={"model": model}).raise_for_status()
        return number(loaded(), "context_length") or 0
    except (httpx.HTTPError, ValueError, LookupError, TypeError, AttributeError):
        return None  # The first real request will say what is wrong.


def budget_within(window: int) -> int:
    return window - min(window // 4, MAX_REPLY)
