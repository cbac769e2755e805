"""A request as bytes. The history is most of it, and is encoded only once."""

import json
from dataclasses import dataclass, field
from typing import Any

from shared.llm.apis import history_in


@dataclass
class Encoder:
    last: list[tuple[Any, bytes]] = field(default_factory=list)

    def encode(self, body: dict[str, Any]) -> bytes:
        old, new = self.last, []
        listed = history_in(body)
        for number, message in enumerate(listed):
            same = number < len(old) and old[number][0] == message
            new.append(old[number] if same else (message, encoded(message)))
        self.last = new
        history = b"[%b]" % b", ".join(data for _, data in new)
        fields = [
            encoded(name) + b": " + (history if value is listed else encoded(value))
            for name, value in body.items()
        ]
        return b"{%b}" % b", ".join(fields)


def encoded(value: Any) -> bytes:
    # "replace" takes care of lone surrogates, from a file's name, say.
    return json.dumps(value, ensure_ascii=False).encode(errors="replace")
