"""A hook. It vetoes any call that would write to a Python file."""

import json
import sys

call = json.load(sys.stdin)
writes = call["tool"] in ("write_file", "edit_file")
if writes and call["arguments"].get("path", "").lower().endswith(".py"):
    print(json.dumps({"allow": False, "reason": "Python files are frozen."}))
else:
    print(json.dumps({"allow": True}))
