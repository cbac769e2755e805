"""Prints one tool call and its result, as our client sends them to each API."""

import json

from shared.llm import Message, tool_result
from shared.llm.apis import APIS, history_in
from shared.llm.messages import new_call, user
from shared.llm.providers import COMPATIBLE

call = new_call("read_file", path="greet.py")
call["id"] = "call_1"
asked = Message(role="assistant", content="", tool_calls=[call])
history = [user("Read greet.py."), asked, tool_result("call_1", "import sys")]

for name, api in APIS.items():
    body = api.module().request("any", COMPATIBLE, history, [])
    print(f"\n--api {name}, which is POST {api.path}")
    for item in history_in(body)[1:]:
        print(json.dumps(item))
