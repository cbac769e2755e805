"""Made-up streams of Messages and Responses, and a server that plays them.

tests/slow/test_official_packages.py has the makers' own packages parse each one.
"""

import json

import httpx

from harness import say
from shared.llm.endpoint import connect
from shared.mock import wire
from shared.options import Options
from shared.ui import UI

ARGUMENTS = '{"path": "greet.py"}'
THINKING = {"type": "thinking", "thinking": "Let me look.", "signature": "SIGNED"}
REDACTED = {"type": "redacted_thinking", "data": "SIGNED too"}
REASONING = {"type": "reasoning", "id": "rs_1", "summary": []}
REASONING |= {"encrypted_content": "SIGNED"}
SCHEMA = {"type": "object", "properties": {"path": {"type": "string"}}}
READ = {"name": "read_file", "description": "Read a file.", "parameters": SCHEMA}
TOOLS = [{"type": "function", "function": READ}]


def framed(events):
    return "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events)


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def text_block(text):
    return {"type": "text", "text": text}


def use_block(call_id, arguments=ARGUMENTS):
    return {"type": "tool_use", "id": call_id, "name": "read_file", "input": arguments}


def messages(*blocks, reason="end_turn"):
    usage = {"input_tokens": 10, "output_tokens": 1}
    usage |= {"cache_read_input_tokens": 500, "cache_creation_input_tokens": 90}
    head = {"id": "m", "type": "message", "role": "assistant", "model": "m"}
    start = {**head, "content": [], "usage": usage}
    events = [{"type": "message_start", "message": start}, {"type": "ping"}]
    for index, block in enumerate(blocks):
        empty, deltas = dict(block), []
        for name in [n for n in ("text", "thinking") if n in block]:
            empty[name] = ""
            deltas += [{"type": f"{name}_delta", name: h} for h in halves(block[name])]
        if "signature" in block:
            empty["signature"] = ""
            deltas.append({"type": "signature_delta", "signature": block["signature"]})
        if "input" in block:
            empty["input"], kind = {}, {"type": "input_json_delta"}
            deltas += [kind | {"partial_json": h} for h in halves(block["input"])]
        at = {"index": index}
        events.append({"type": "content_block_start", **at, "content_block": empty})
        events += [{"type": "content_block_delta", **at, "delta": d} for d in deltas]
        events.append({"type": "content_block_stop", **at})
    last = {"delta": {"stop_reason": reason}}
    last["usage"] = {"input_tokens": None, "output_tokens": 7}
    return framed(
        [*events, {"type": "message_delta", **last}, {"type": "message_stop"}]
    )


def message_item(text, phase="final_answer"):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    item = {
        "type": "message",
        "id": f"msg_{len(text)}",
        "role": "assistant",
        "content": content,
    }
    return item | {"status": "completed", "phase": phase}


def call_item(call_id, arguments=ARGUMENTS):
    item = {"type": "function_call", "id": f"fc_{call_id}", "call_id": call_id}
    return item | {"name": "read_file", "arguments": arguments}


def responses(*items, status="completed"):
    usage = {"input_tokens": 600, "output_tokens": 7, "total_tokens": 607}
    usage["input_tokens_details"] = {"cached_tokens": 500, "cache_write_tokens": 90}
    usage["output_tokens_details"] = {"reasoning_tokens": 3}
    head = {"id": "r", "object": "response", "created_at": 0, "model": "m"}
    head |= {"parallel_tool_calls": True, "tool_choice": "auto", "tools": []}
    events = [("created", {"response": head | {"output": []}})]
    for index, item in enumerate(items):
        at = {"output_index": index}
        within = at | {"item_id": item["id"]}
        empty = {"content": [], "arguments": "", "encrypted_content": "INCOMPLETE"}
        empty = item | {name: empty[name] for name in empty if name in item}
        events.append(("output_item.added", at | {"item": empty}))
        for part in item.get("content", []):
            within["content_index"] = 0
            events.append(
                ("content_part.added", within | {"part": part | {"text": ""}})
            )
            for half in halves(part["text"]):
                delta = within | {"delta": half, "logprobs": []}
                events.append(("output_text.delta", delta))
        for half in halves(item["arguments"]) if "arguments" in item else []:
            events.append(("function_call_arguments.delta", within | {"delta": half}))
        events.append(("output_item.done", at | {"item": item}))
    whole = head | {"status": status, "output": list(items), "usage": usage}
    events.append((status, {"response": whole}))
    return framed(
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(events)
    )


def chat(message):
    return b"".join(wire.streamed(message)).decode()


STREAMS = {
    "messages": {
        "answer": messages(text_block("It greets.")),
        "calls": messages(
            *(THINKING, text_block("One."), use_block("a")),
            *(REDACTED, text_block(" Two."), use_block("b", "")),
            reason="tool_use",
        ),
        "cut": messages(THINKING, use_block("a", '{"pa'), reason="max_tokens"),
    },
    "responses": {
        "answer": responses(message_item("It greets.")),
        "calls": responses(
            *(REASONING, message_item("One.", "commentary"), call_item("a")),
            *(message_item(" Two.", "commentary"), call_item("b", "")),
        ),
        "cut": responses(REASONING, call_item("a", '{"pa'), status="incomplete"),
    },
    "chat": {"answer": chat(say("It greets."))},
}


class Line:
    """A client of one API, and what it has sent and shown."""

    def __init__(self, api, **options):
        given = {"api": api, "base_url": "http://127.0.0.1:9/v1", "model": "m"}
        self.model, self.ui = connect(Options(**given | options)), UI(Options())
        self.model.http = httpx.Client(transport=httpx.MockTransport(self.respond))
        self.bodies, self.events = [], []
        self.ui.listeners.append(self.events.append)
        self.ui.pause = lambda seconds: None

    def ask(self, history, *streams, tools=TOOLS):
        """A stream is its text, or its name in STREAMS."""
        self.streams = list(streams or ["answer"])
        return self.model.complete(history, self.ui, tools)

    def respond(self, request):
        self.request = request
        self.bodies.append(json.loads(request.content))
        text = self.streams.pop(0)
        return httpx.Response(200, text=STREAMS[self.model.api.name].get(text, text))

    @property
    def sent(self):
        return json.dumps(self.bodies[-1])

    def shown(self, kind):
        return "".join(e["text"] for e in self.events if e["type"] == kind)
