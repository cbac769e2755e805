import json
import sys

import httpx

messages = [
    {"role": "system", "content": "Be brief."},
    {"role": "user", "content": "My name is Ada."},
]
body = {"model": "mock", "messages": messages}
response = httpx.post(sys.argv[1] + "/chat/completions", json=body, trust_env=False)
print(json.dumps(response.json()["choices"][0], indent=2))
