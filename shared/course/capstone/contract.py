"""What a program must do to be judged. docs/capstone.md shows this same text."""

CONTRACT = """\
Write an agent in any language, and have it judged (--list shows the steps):
  pinocchio capstone [--stage N] [--core] [--step NAME] -- COMMAND...

COMMAND starts in your current folder, afresh for each step, and is given:
  PINOCCHIO_BASE_URL   POST to this address plus /chat/completions
  PINOCCHIO_API_KEY    for the header "Authorization: Bearer KEY"
  PINOCCHIO_MODEL      for the request's "model"
  PINOCCHIO_WORKSPACE  the folder in which the tools work (from stage 2)
  PINOCCHIO_BUDGET     the size of a request, in tokens (from stage 4)
  PINOCCHIO_SESSION    the session file, which may not exist yet (stage 5)

1. Each line on stdin is a user message. Lines can arrive early: take them one
   at a time, and lose none. Print each answer on stdout, and flush. At the end
   of input, finish the turn and exit with status 0. All text is UTF-8.
2. Offer read_file(path) and write_file(path, content). Arguments are strings.
   Paths start from the workspace; refuse any that leaves it, without asking.
   A call that fails must not get the result of one that worked. Set a limit of
   20 to 100 requests a turn. Beside calls, a reply's "content" can be null.
3. Offer bash(command), whose result has stdout, stderr and the exit status.
   Ask before each write_file and bash call, in order. You may ask before
   reading a hidden or secret file, such as .env, but before no other.
   The answer is the next line on stdin. "y" is yes; "n", an unclear answer and
   the end of input are no. A refused call still gets a result. A command gets
   neither your key nor your stdin.
4. Before any request that would be over the budget, replace older messages
   with a summary. A token is 4 characters of the JSON of messages and tools.
   A rough count will do: the server refuses only at twice the budget. It takes
   a request with no tools (or "tool_choice": "none") as one for a summary.
5. Add to the session file as things happen, one JSON value on each line. At
   the start, resume from the file if it exists, and wait for a line.

The rest is up to you: prompts, wording, other output and tools, the role of
the summary, and the shape of the session's lines.

--storm mixes faults at random, and asks a little more. Cut each result to
about 20,000 characters. Expect an empty reply or summary, a reply with no
"content", arguments that are no object, and call ids from an earlier reply.
Your key is in DEEPSEEK_API_KEY too. After a server's error, you may exit.
"""
