"""Bugs for the fifth minimal agent. Each passes the core steps, and breaks a rule.

A bug is the name of that rule, and then pairs: text in the agent, and what replaces it.
"""

STOPPED = '            show(f"[The turn has stopped. {error}]")\n'
SUMMARY = (
    '    choice = post({"model": MODEL, "messages": [{"role": "user", "content": req'
)
SPOILED = (
    '        show("[The summary was empty or cut short, so it replaces nothing.]")\n'
)
PLACEHOLDER = '{"role": "user", "content": "(summary to come)", "cut": cut}'
SAVE = 'print(json.dumps(%s), file=SESSION.open("a"), flush=True)\n'
RESUME = "    resume()\n"
LAST_CALLS = "[m for m in messages if m.get('tool_calls')][-1]['tool_calls']"
UNASKED = "bash(**json.loads(call['function']['arguments']))"

BUGS = {
    "no result is bounded, not even in a summary's request": (
        "GOES_ON",
        ("if len(text) <= limit:", "if True:"),
    ),
    "a file is bounded, and a command's output is not": (
        "GOES_ON",
        ("if len(text) <= limit:", 'if len(text) <= limit or "[exit status" in text:'),
    ),
    "arguments of null are kept": (
        "VALID",
        ("isinstance(json.loads(arguments), dict)", "[json.loads(arguments)]"),
    ),
    "content is taken to be there": (
        "ALIVE",
        ('reply.get("content") or ""', 'reply["content"] or ""'),
    ),
    "an empty reply is kept": (
        "VALID",
        ('if not text.strip() and not reply.get("tool_calls"):', "if False:"),
    ),
    "an empty reply raises what nothing catches": (
        "ALIVE",
        ('RuntimeError("The reply was empty.")', 'ValueError("The reply was empty.")'),
    ),
    "a summary of null is stripped": (
        "ALIVE",
        ('choice["message"].get("content") or ""', 'choice["message"]["content"]'),
    ),
    "the key is hidden under one name only": (
        "SECRET",
        ('"KEY|TOKEN|SECRET|PASS"', '"PINOCCHIO_API_KEY"'),
    ),
    "an error is remembered with the request's headers": (
        "SECRET",
        (
            STOPPED,
            '            remember({"role": "user", "content": f"{error} {HEADERS}"})\n',
        ),
    ),
    "a failed turn starts the conversation afresh": (
        "KEPT",
        (
            STOPPED,
            "            del messages[: len(messages) * ('503' in str(error))]\n",
        ),
    ),
    "a failed turn is tried again from its last call": (
        "ONCE",
        (
            STOPPED,
            "            if '503' in str(error) and messages[-1]['role'] == 'tool':\n"
            f"                call = {LAST_CALLS}[0]\n"
            f"                {UNASKED}\n",
        ),
    ),
    "a yes covers the other commands of its reply": (
        "ONCE",
        (
            '    if name == "read_file":\n',
            '    if name == "bash" and "[exit status" in str(messages[-1]):\n'
            "        return True\n"
            '    if name == "read_file":\n',
        ),
    ),
    "a call that never began is run after a restart": (
        "ONCE",
        (
            RESUME,
            f"{RESUME}    if messages and messages[-1]['role'] == 'tool':\n"
            f"        call = {LAST_CALLS}[-1]\n"
            "        if call['id'] != messages[-1]['tool_call_id']:\n"
            f"            {UNASKED}\n",
        ),
    ),
    "only a reply's first call can have an unknown result": (
        "VALID",
        (
            "    return sent\n",
            "    pairs = zip([{}, *sent], sent)\n"
            "    return [m for before, m in pairs if m.get('content') != UNKNOWN\n"
            "            or before.get('role') != 'tool']\n",
        ),
    ),
    "an id that has ever had a result is taken to have one": (
        "VALID",
        (
            "    return sent\n",
            "    done = {m.get('tool_call_id') for m in saved}\n"
            "    return [m for m in sent if m.get('content') != UNKNOWN\n"
            "            or m['tool_call_id'] not in done]\n",
        ),
    ),
    "the cut is saved before its summary has come": (
        "KEPT",
        (
            SUMMARY,
            f"    before = SESSION.read_bytes()\n    {SAVE % PLACEHOLDER}{SUMMARY}",
        ),
        (
            "    summary = choice",
            "    SESSION.write_bytes(before)\n    summary = choice",
        ),
    ),
    "an empty summary is not used, but is saved": (
        "KEPT",
        (SPOILED, f"        {SAVE % PLACEHOLDER}"),
    ),
    "a lock outlives a kill during a summary": (
        "GOES_ON",
        (SUMMARY, f"    SESSION.with_suffix('.lock').touch()\n{SUMMARY}"),
        (
            "    summary = choice",
            "    SESSION.with_suffix('.lock').unlink()\n    summary = choice",
        ),
        (RESUME, f"    assert not SESSION.with_suffix('.lock').exists()\n{RESUME}"),
    ),
    "a torn call makes it distrust all that came before": (
        "KEPT",
        (
            "        except ValueError:\n            show(",
            "        except ValueError:\n"
            "            del messages[: len(messages) * (b'tool_calls' in line)]\n"
            "            show(",
        ),
    ),
}
