import json
import sys

import httpx

url = sys.argv[1] if len(sys.argv) > 1 else "http://127.0.0.1:8765/v1"
messages = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "My name is Ada."},
]
body = {"model": "mock", "messages": messages}
response = httpx.post(url + "/chat/completions", json=body, trust_env=False)
print(json.dumps(response.json()["choices"][0], indent=2))
