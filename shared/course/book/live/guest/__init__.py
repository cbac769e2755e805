"""What runs in the page's Python. It keeps nothing from one request to the next.

The page holds all the state, so it loses none when it has to end this Python.
"""

import importlib
import json


def answer(name: str, arguments: str) -> str:
    """Call a function such as `labs.start`. JSON goes in, and comes out."""
    module, function = name.split(".")
    found = getattr(importlib.import_module(f"{__name__}.{module}"), function)
    return json.dumps(found(**json.loads(arguments)))
