import json
import sys

import httpx

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8765/v1"
schema = {"type": "object", "properties": {"path": {"type": "string"}}}
tool = {"name": "read_file", "description": "Read a file.", "parameters": schema}
body = {
    "model": "mock",
    "messages": [{"role": "user", "content": "Read greet.py."}],
    "tools": [{"type": "function", "function": tool}],
}
response = httpx.post(url + "/chat/completions", json=body, trust_env=False)
print(json.dumps(response.json()["choices"][0]["message"]["tool_calls"], indent=2))
