import os

import httpx

url = os.environ["PINOCCHIO_BASE_URL"] + "/chat/completions"
headers = {"Authorization": "Bearer " + os.environ["PINOCCHIO_API_KEY"]}
messages = [{"role": "user", "content": "My name is Ada."}]
body = {"model": os.environ["PINOCCHIO_MODEL"], "messages": messages}
response = httpx.post(url, headers=headers, json=body, timeout=600)
print(response.json()["choices"][0]["message"])
