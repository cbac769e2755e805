"""Answers that a student might give, as changes to a lab's solution.

A wrong one is (words that its failure must contain, old text, new text, ...). A right
one is (old text, new text, ...). `def name` as the old text replaces that function.
"""

import textwrap

from shared.course.definitions import pieces, text_of


def attempt(lab, *changes):
    """The lab's solution, with each old text replaced by the new one after it."""
    files = lab.solution()
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        before = dict(files)
        for name in {edit["file"] for edit in lab.edits + lab.wiring}:
            if piece := pieces(name, files[name]).get(old.removeprefix("def ")):
                indent = " " * piece.node.col_offset
                code = textwrap.indent(textwrap.dedent(new).strip(), indent) + "\n"
                files[name] = files[name].replace(text_of(files[name], piece), code)
            else:
                files[name] = files[name].replace(old, new)
        assert files != before, f"{lab.name} no longer has {old!r}"
    return files


ASK = "[system(self.prompt), *self.messages]"
TURN = "        with ui.turn():  # An error or Ctrl-C ends the turn, not the program.\n"
MESSAGES = "lambda _: ui.show_messages(agent.messages)"
NOTE = 'self.remember(note("that turn was stopped. Do not resume it unless asked."))'
KEEP_PART = "self.remember(stop.reply)"
RETURN_ERROR = "return error_result(error, self.tools.workspace)"
ALLOW = "return command == rule.glob or (is_one and fnmatchcase(command, rule.glob))"
ENV = "{k: v for k, v in process.unattended().items() if k not in KEY_VARIABLES}"
RESOLVE = "(workspace / with_home(name)).resolve()"
NOT_TOOL = 'messages[index]["role"] != "tool"'
COUNT = "for name, value in item.items():"
SAVE = (
    "        self.session.append(message)  # First: we act only on what is on disk.\n"
)
KEEP = "        self.messages.append(message)\n"
LEAD = 'b"" if data.endswith(b"\\n") else b"\\n"'
QUOTE = 'record.replace("</transcript>", "</ transcript>")'
REQUEST = 'f"<transcript>\\n{quoted}\\n</transcript>\\n\\n{order}"'

WRONG = {
    "build-v1": [
        ("is a str", "self.remember(user(text))", "self.remember(text)"),
        ("come first", ASK, "[*self.messages, system(self.prompt)]"),
        ("is a list", ASK, "[system(self.prompt), self.messages]"),
        ("Does ask() return", "return self.model", "self.model"),
        ("appeared twice", "self.remember(self.ask())",
         'reply = self.ask(); print(reply["content"]); self.remember(reply)'),
        ("with the role 'user'", "self.remember(self.ask())",
         'self.remember(user(self.ask()["content"]))'),
        ("text as its content", "self.remember(self.ask())",
         'self.remember({"role": "assistant", "content": self.ask()})'),
        ("remember(message) should add", "self.messages.append(message)", "pass",
         "self.remember", "self.messages.append"),
        ("Agent.remember is still to be written", "self.messages.append(message)",
         'raise NotImplementedError("Agent.remember")',
         "self.remember", "self.messages.append"),
        ("ask is still to be written", "def Agent.ask",
         'def ask(self):\n    raise NotImplementedError("Agent.ask")',
         "self.ask()", "self.mine()", "    def remember(",
         "    def mine(self):\n        try:\n"
         f"            return self.model.complete({ASK}, self.ui)\n"
         "        except Interrupted as stop:\n"
         "            self.remember(stop.reply)\n            raise\n\n"
         "    def remember("),
        ("with ui.turn():", TURN, "        if ui.turn():\n"),
        ("would carry out both", NOTE, "pass"),
        ("the turns before it", NOTE, "self.messages.clear()"),
        ("every earlier message", "lacks_answer(self.messages)", "self.messages"),
        ("the part that was shown", KEEP_PART, "pass"),
        ("raise it again", KEEP_PART + "\n            raise", "return stop.reply"),
        ("should be a function", MESSAGES, "ui.show_messages(agent.messages)"),
        ("slash included", '"/messages"', '"messages"'),
        ("not from input()", "ui.lines()", "iter(input, '')"),
        ("in ask: return self.model.complete(messages)", "messages, self.ui",
         "messages"),
    ],
    "fix-forgotten-history": [
        ("every earlier message", "*self.messages]", "*self.messages[-3:]]"),
        ("never heard", "*self.messages]", "*self.messages[-10:]]"),
        ("never heard", "*self.messages]", "*self.messages[-999:]]"),
        ("never heard", "*self.messages]",
         "*self.messages[:2], *self.messages[2:][-101:]]"),
    ],
    "fix-fatal-error": [
        ("with ui.turn():", "def main", """
            def main(agent):
                for line in agent.ui.lines():
                    try:
                        agent.turn(line)
                    except Exception:
                        pass"""),
    ],
    "build-v2": [
        ("Does run() return", "return action.run()", "action.run()"),
        ("the reply first", "            self.remember(reply)\n",
         '            if not reply.get("tool_calls"): self.remember(reply)\n'),
        ("in turn: if not reply[", 'reply.get("tool_calls")', 'reply["tool_calls"]'),
        ("in run: action = request.tool.plan(request.arguments)",
         "**request.arguments", "request.arguments"),
        ("in run: action = request.plan", "request.tool.plan", "request.plan",
         RETURN_ERROR, 'return f"error: {error}"'),
        ("from the top of the workspace", RETURN_ERROR, 'return f"error: {error}"'),
        ("OSError", "except Exception", "except ValueError"),
        ("results.py can fill that in", "*paired(self.messages)", "*self.messages"),
        ("three times", "range(self.max_steps)", "range(self.max_steps + 1)"),
        ("ui.show_change", "            self.ui.show_change(action.preview)\n", ""),
        ("must be able to tell", "            self.started = call\n", ""),
        ("must be able to tell", "rest is self.started", "True"),
        ("must be able to tell", "rest is self.started", "rest is not self.started"),
        ("was not told", "result, self.messages)", "result, [])"),
        ("must be cut", "for_model(call, result, self.messages)",
         '{"role": "tool", "tool_call_id": call["id"], "content": result}'),
        ("every call of a reply", "enumerate(calls)", "enumerate(calls[:1])"),
        ("a bare `except`", "except Exception", "except BaseException"),
    ],
    "fix-escaping-path": [
        ("Follow links", RESOLVE, "Path(os.path.normpath(workspace / with_home(name)))",
         "import json", "import json, os"),
        ("leads back inside", "if not path.is_rel",
         'if ".." in name or not path.is_rel'),
        ("whole folder names", "path.is_relative_to(workspace)",
         "str(path).startswith(str(workspace))"),
        ("Return the same path", RESOLVE, "workspace / with_home(name)",
         "path.is_relative_to", "path.resolve().is_relative_to"),
    ],
    "fix-unanswered-call": [
        ("results.py can fill that in", "*paired(self.messages)", "*self.messages"),
        ("what went wrong", "            self.remember(message)",
         '            if result[:6] != "error:": self.remember(message)'),
    ],
    "write-search": [
        ("add it to the toolbox", "self.tools.tools.append(search_tool",
         "(search_tool"),
        ("should list `pattern` alone", '["pattern"]', '["pattern", "path"]'),
        ("counting from 1", "enumerate(lines, 1)", "enumerate(lines)"),
        ("from the top of the workspace", "file.relative_to(workspace).as_posix()",
         "file"),
        ("is in src/deep/low.py", "file.relative_to(workspace).as_posix()",
         "file.name"),
        ("a folder or one file", "        yield path\n", "        return\n"),
        ("With no path", ', "default": "."', "", "path: Path) -> Action",
         'path: Path = Path(".")) -> Action', "may_read, files_in(path)",
         "may_read, files_in(path) if path.is_absolute() else []"),
        ("say so", ' or "No line matches."', ""),
        ("believe that it had searched", "  read_lines(path)", "  pass"),
        ("not a valid regular expression", "if pattern in line",
         'if "(" not in pattern and pattern in line'),
        ("search.py, line", "lines, _ = read_lines(file)",
         "lines = file.read_text('utf-8').splitlines()", "except ValueError:",
         "except KeyError:"),
        ("AttributeError", "lines, _ = read_lines(file)", "lines = file.readlines()",
         "except ValueError:", "except Exception:"),
        ("where each file that you find leads", "file.resolve().is_rel", "file.is_rel"),
        ("being planned", "return Action(run)",
         "text = run()\n    return Action(lambda: text)"),
        ("must return an Action", "return Action(run)", "return run()"),
        ("as text", '"\\n".join(found) or', "found or"),
    ],
    "write-stream": [
        ("just as it came", 'line.removeprefix("data:")', 'line.replace("data: ", "")'),
        ("stream.py, line", '''.get("choices") or []''',
         '''["choices"][:1] or [][0]'''),
        ("Show each piece before", "for line in lines:", "for line in list(lines):"),
        ("once", 'show(delta["content"])', 'show(reply["content"])'),
        ("the call with its index", 'calls[piece["index"]]["function"]',
         'calls[max(calls)]["function"]'),
        ("Three pieces make one call", '["arguments"] +=', '["arguments"] ='),
        ("Raise a ModelError", "raise ModelError(", "return reply or ("),
    ],
    "build-v3": [
        ("should return the word 'allow'", "return rule.verdict", "return rule"),
        ("no rule is about this tool", 'get(tool, "ask")', 'get(tool, "allow")'),
        ("no rule is about this tool", "fnmatchcase(tool.lower(), rule.tool) and ", ""),
        ("tool is a pattern", "fnmatchcase(tool.lower(), rule.tool)",
         "tool == rule.tool"),
        ("reading", 'DEFAULTS.get(tool, "ask")', '"ask"'),
        ("user's rules come before", "in self.rules:",
         "in [] if tool in DEFAULTS else self.rules:"),
        ("remembered", 'in ("a", "always")', 'in ("y", "a", "always")'),
        ("also a yes", 'in ("a", "always")', 'in ("always",)'),
        ("yet the file was written", 'answer.lower() not in ("y", "yes")',
         'not answer.lower().startswith("y")'),
        ("in ask: self.always.append(key)", "self.always.add", "self.always.append"),
        ("in ask: self.ui.notify", "self.ui.notice", "self.ui.notify"),
        ("as it was typed", "always=scope).strip()", "always=scope).strip().lower()"),
        ("nobody has said no", "elif not self.ui.can_ask:", "elif False:"),
        ("let one through", "except Refused:\n            raise\n        ", ""),
        ("only once the gate", "self.gate.before_plan(request)",
         "self.started = call; self.gate.before_plan(request)"),
        ("before_plan must come first",
         "            self.gate.before_plan(request)\n", "", "self.gate.before_run",
         "self.gate.before_plan(request); self.gate.before_run"),
        ("--yes", ' and not self.yes', ""),
    ],
    "fix-chained-command": [
        ("nothing joined to it", "split(command) == [command]", '";" not in command'),
        ("nothing joined to it", ALLOW,
         "return all(fnmatchcase(p.strip(), rule.glob) for p in command.split(';'))"),
        ("equals the glob", "command == rule.glob or ", ""),
        ("matches no rule's glob", ALLOW, "return is_one or command == rule.glob"),
    ],
    "fix-leaked-key": [
        ("KeyError", ENV,
         "process.unattended(); [env.pop(k) for k in KEY_VARIABLES]"),
        ("must never be given it", "not in KEY_VARIABLES", '!= "DEEPSEEK_API_KEY"'),
        ("rest of the environment", ENV, '{"PATH": process.unattended()["PATH"]}'),
        ("Change only a copy", ENV,
         "[os.environ.pop(k, 0) for k in KEY_VARIABLES] and process.unattended()",
         "from pathlib", "import os\nfrom pathlib"),
    ],
    "build-v4": [
        ("Send only the view", "complete(self.to_send(),",
         "complete([system(self.prompt), *paired(self.messages)],"),
        ("the part that was shown", KEEP_PART, "pass"),
        ("give a notice", "self.ui.notice(f", "(f"),
        ("was not enough", 'budget.")\n                break',
         'budget.")\n            break'),
        ("not numbers of messages", "before = self.size()",
         "before = len(self.messages)",
         "before, self.size())", "before, len(self.messages))"),
        ("Measure once before", '"], before, self', '"], self.size(), self'),
        ("never added to the history", "            self.remember(entry)\n", "",
         "return entry is not None", "return False"),
        ("Does compact() return True", "        return entry is not None\n", ""),
        ("worth trying", "self.context.is_worth_trying(self.messages) and ", ""),
        ("perhaps 0", ' if entry["keep"] else []', ""),
        ("come first, once", 'elif entry["role"] != "system":', "else:"),
        ("schemas come with the request", "self.ui, self.tools.schemas())", "self.ui)"),
        ("Lower the budget", "self.context.stay_under(size)", "pass"),
    ],
    "write-summary": [
        ("just before an assistant message",
         NOT_TOOL, 'messages[index]["role"] == "user"'),
        ("between a call and its result", NOT_TOOL, "True"),
        ("Nearly all the tokens", "def find_cut",
         "def find_cut(messages, budget):\n    return len(messages) // 2"),
        ("half of the budget", "min(tokens(messages), budget)", "tokens(messages)"),
        ("About half should stay", "min(tokens(messages), budget)", "budget"),
        ("should stay alone", " and cut < len(messages)", ""),
        ("in find_cut: size += tokens(messages[index])", "tokens([messages[index]])",
         "tokens(messages[index])"),
        ("ask quietly", ", quiet=True", ""),
        ("which is a message", "    return reply\n", '    return reply["content"]\n'),
        ("ended the quotation", QUOTE, "record"),
        ("after the record",
         REQUEST, 'f"{order}\\n<transcript>\\n{quoted}\\n</transcript>"'),
        ("in summarise: if reply[", 'reply.get("cut_short")', 'reply["cut_short"]'),
    ],
    "fix-orphaned-result": [
        ("before an assistant message", NOT_TOOL, 'messages[index]["role"] == "user"'),
    ],
    "fix-uncounted-arguments": [
        ("reasoning is sent too", COUNT,
         'for name, value in [x for x in item.items() if "reasoning" not in x[0]]:'),
        ("nothing that NEVER_SENT names", "name not in NEVER_SENT", "True"),
    ],
    "build-v5": [
        ("Save an entry first", SAVE + KEEP, KEEP + SAVE),
        ("End each line", ' + b"\\n"\n        with', "\n        with"),
        ("one line of JSON", "json.dumps(entry)", "str(entry)"),
        ("the header", "lead_in(self.spare.data) + line", "line"),
        ("take the file's lock", "            self.take_lock()\n", ""),
        ("is no session", "with opening(self.path):", "if True:"),
        ("self.spare.saving", "with self.spare.saving(len(line), self.take_lock):",
         "if True:"),
        ("counting from 1", "data.splitlines(), 1)", "data.splitlines())"),
        ("AttributeError", "data.splitlines()", "data.decode().splitlines()",
         "except ValueError", "except Exception"),
        ("Let it through", "except ValueError", "except Exception"),
        ("first line", "data.splitlines(), 1)", "data.splitlines()[1:], 2)"),
        ("in read_history: warn_of_damage", "if entry := parse(line):",
         "if (entry := parse(line)) or True:"),
    ],
    "fix-torn-line": [
        ("blank lines", LEAD, 'b"\\n"'),
        ("blank lines", LEAD, 'b"" if data[-1] == b"\\n" else b"\\n"'),
        ("end of the torn line", LEAD, 'b"\\n" if data.endswith(b"}") else b""'),
    ],
    "fix-lost-summary": [
        ("never remembered", "self.remember(entry)", "self.session.append(entry)"),
        ("Save the entry once", "self.remember(entry)",
         "self.remember(entry); self.session.append(entry)"),
    ],
}  # fmt: skip

RIGHT = {
    "build-v1": [
        (f"messages = {ASK}", """if self.messages[0]["role"] != "system":
            self.messages.insert(0, system("Be nice."))
        messages = self.messages"""),
        ("def Agent.turn", """
            def turn(self, text):
                print("debug: a turn begins", end="")
                with self.ui.turn():
                    self.remember({"role": "user", "content": text})
                    try:
                        self.remember(self.ask())
                    except BaseException:
                        self.remember({"role": "assistant", "content": "(never mind)"})
                        raise""",
         TURN, "        if True:\n"),
        (NOTE, 'self.messages[-1]["role"] == "user" and self.messages.pop()'),
        ("def Agent.turn", """
            def turn(self, text):
                self.remember(user(text))
                try:
                    self.remember(self.ask())
                except Interrupted:
                    raise
                except BaseException:
                    self.messages.pop()
                    raise"""),
    ],
    "build-v2": [
        ("def Agent.turn", """
            def turn(self, text):
                if lacks_answer(self.messages):
                    self.remember(user("Forget that."))
                self.remember(user(text))
                steps = 0
                while True:
                    if steps == self.max_steps:
                        raise StepCap("too many steps")
                    steps += 1
                    self.remember(self.ask())
                    try:
                        calls = self.messages[-1]["tool_calls"]
                    except KeyError:
                        break
                    self.run_all(calls)""",
         "            self.ui.show_change(action.preview)\n", "", "return action.run()",
         "text = action.run(); self.ui.show_change(action.preview); return text",
         "messages = [system(self.prompt), *paired(self.messages)]",
         "messages = paired([system(self.prompt)] + self.messages)"),
        ("def Agent.run_all", """
            def run_all(self, calls):
                waiting = list(calls)
                try:
                    while waiting:
                        call = waiting.pop(0)
                        self.ui.show_call(call)
                        message = for_model(call, self.run(call), self.messages)
                        self.remember(message)
                        self.ui.show_result(call, message["content"])
                finally:
                    for call in waiting:
                        self.remember(for_model(call, "Skipped.", []))"""),
    ],
    "fix-escaping-path": [
        ("not path.is_relative_to(workspace)",
         "path != workspace and workspace not in path.parents"),
    ],
    "write-search": [
        ("def search_tool", """
            def search_tool(workspace):
                def plan(pattern, path=None):
                    import re
                    regex, top = re.compile(pattern, re.I), path or workspace
                    if not top.exists():
                        raise Exception("no such path")

                    def run():
                        out = ""
                        for f in [top] if top.is_file() else top.rglob("*"):
                            try:
                                f.resolve().relative_to(workspace)
                                lines = open(f, encoding="utf-8").read().split("\\n")
                            except:
                                continue
                            for i in range(len(lines)):
                                if regex.search(lines[i]):
                                    name = f.relative_to(workspace)
                                    out += f"./{name} (line {i + 1}) {lines[i]}\\n"
                        return out or f"No match for {pattern}"

                    return Action(run)

                text = {"type": "string", "description": "as re.search takes it"}
                properties = {"pattern": text, "path": {"type": "string"}}
                schema = {"type": "object", "properties": properties}
                schema["required"] = ["pattern"]
                return Tool("search", "Search files.", schema, plan)"""),
        ("not path.is_dir():\n            read_lines(path)",
         'not path.exists():\n            return "Error: no such path"',
         "if pattern in line", "if pattern.lower() in line.lower()"),
        ("not path.is_dir():\n            read_lines(path)",
         'not path.exists():\n            return "There is no such folder."'),
    ],
    "write-stream": [
        ("def read_reply", """
            def read_reply(lines, show):
                text, thought, calls = "", "", []
                for line in lines:
                    if line == "data: [DONE]":
                        break
                    try:
                        delta = json.loads(line[6:])["choices"][0]["delta"]
                    except Exception:
                        continue
                    show(delta.get("content") or "")
                    text += delta.get("content") or ""
                    thought += delta.get("reasoning_content") or ""
                    for piece in delta.get("tool_calls") or []:
                        more = piece["function"].get("arguments", "")
                        if piece.get("id"):
                            piece["function"]["arguments"] = more
                            calls.append(piece)
                        else:
                            calls[piece["index"]]["function"]["arguments"] += more
                else:
                    raise ModelError("cut off")
                return {"role": "assistant", "content": text, "tool_calls": calls,
                        "reasoning_content": thought}"""),
    ],
    "build-v3": [
        ("def Gate.ask", """
            def ask(self, tool, subject, preview):
                if (tool, str(subject)) in self.always:
                    return
                title = tool if type(subject) is str else tool + " " + str(subject)
                words = "only this command" if type(subject) is str else title
                typed = self.ui.confirm(title, preview or subject, words)
                match typed.strip().lower():
                    case "y" | "yes":
                        return
                    case "a" | "always":
                        return self.always.add((tool, str(subject)))
                    case "" | "n" | "no":
                        typed = ""
                    case _:
                        self.ui.notice("I took that as no.")
                if self.ui.can_ask:
                    raise Refused("No. " + typed)
                raise Exception("The user refused. " + typed)""",
         "raise PermissionError(DENIED)\n        if verdict",
         'raise PermissionError("no")\n        if verdict'),
    ],
    "fix-chained-command": [
        ("split(command) == [command]", "[command] == split(command)"),
    ],
    "fix-leaked-key": [
        ("k not in KEY_VARIABLES", 'not k.endswith("_API_KEY")'),
    ],
    "build-v4": [
        ("def Agent.ask", """
            def ask(self):
                refused = 0
                while True:
                    while self.size() > self.context.budget:
                        if not self.context.is_worth_trying(self.messages):
                            break
                        if not self.compact():
                            break
                    if self.size() > self.context.budget:
                        self.ui.notice("Too big, but here goes.")
                    try:
                        sent = [system(self.prompt)] + paired(view(self.messages))
                        reply = self.model.complete(sent, self.ui, self.tools.schemas())
                    except Interrupted as stop:
                        self.messages.append(stop.reply)
                        raise
                    except TooLong as error:
                        refused = self.size()
                        if not self.compact():
                            raise error
                        continue
                    if refused:
                        self.context.stay_under(refused)
                    return reply"""),
    ],
    "write-summary": [
        ("def find_cut", """
            def find_cut(messages, budget):
                allowed = [i for i, m in enumerate(messages) if m["role"] != "tool"]
                half = min(budget, tokens(messages)) / 2
                for i in allowed:
                    if tokens(messages[i:]) <= half:
                        return i
                return allowed[-1] if allowed else 0""",
         "def summarise", """
            def summarise(record, budget, model, ui):
                import html
                role = {"role": "system", "content": "You write handover notes."}
                text = (
                    f"<transcript>{html.escape(record, False)}</transcript>\\n"
                    "Recap the above."
                )
                reply = model.complete([role, user(text)], ui, quiet=True)
                bad = "cut_short" in reply or "tool_calls" in reply
                if bad or len(reply["content"]) >= len(record):
                    raise ModelError("bad summary")
                return reply"""),
        ("def find_cut", """
            def find_cut(messages, budget):
                if not messages:
                    return 0
                cut, room = len(messages) - 1, min(budget, tokens(messages)) // 2
                while cut > 0 and tokens(messages[cut - 1 :]) <= room:
                    cut -= 1
                while cut > 0 and messages[cut]["role"] == "tool":
                    cut -= 1
                return cut"""),
    ],
    "fix-orphaned-result": [
        (NOT_TOOL, "True", "    return cut\n",
         '    while cut and messages[cut]["role"] == "tool":\n'
         "        cut -= 1\n    return cut\n"),
    ],
    "fix-uncounted-arguments": [
        ("def tokens", """
            def tokens(items):
                import json
                sent = [{k: i[k] for k in i.keys() - NEVER_SENT} for i in items]
                return size_of(json.dumps(sent)) // 4 if sent else 0"""),
        ("def tokens", """
            def tokens(items):
                size = 0
                for item in items:
                    size += size_of(str({**item, "usage": ""})) + 20
                return size // 4"""),
    ],
    "build-v5": [
        ("json.dumps(entry)", "json.dumps(entry, ensure_ascii=False, sort_keys=True)",
         "data.splitlines()", 'data.split(b"\\n")', "On line {number}, {error}.",
         "bad line #{number}"),
    ],
    "fix-torn-line": [(LEAD, 'b"\\n" * (data[-1] != 10)')],
    "fix-lost-summary": [
        ("self.remember(entry)",
         "self.session.append(entry); self.messages += [entry]"),
    ],
}  # fmt: skip
