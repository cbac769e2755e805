from shared.options import Options
from v5_sessions.agent import build
from v5_sessions.tools import Action, Tool


def count_r(word: str) -> Action:
    return Action(lambda: str(word.lower().count("r")))


word = {"type": "string"}
schema = {"type": "object", "properties": {"word": word}, "required": ["word"]}
agent = build(Options(allow=["count_r"]))
agent.tools.tools.append(Tool("count_r", "Count the Rs in a word.", schema, count_r))
agent.turn('Use count_r with {"word": "strawberry"}')
print("The last message:", agent.messages[-1])
agent.session.close()
