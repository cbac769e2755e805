"""One untidy history, and what our client would send of it to two providers."""

import json

from shared.llm import Message, system, tool_result, user
from shared.llm.outgoing import outgoing
from shared.llm.providers import PROVIDERS

asked: Message = {"role": "assistant", "content": "", "reasoning_content": "Hmm."}
asked["tool_calls"] = [
    {"id": "0", "type": "function", "function": {"name": "a.b", "arguments": '{"pa'}}
]
history = [system("Be brief."), user("Hello."), user("Read it."), asked]
history += [tool_result("0", "error: not JSON"), user("Try again.")]
for name in ("deepseek", "mistral"):
    print(f"To {name}:")
    for message in outgoing(history, PROVIDERS[name]):
        print(" ", json.dumps(message))
