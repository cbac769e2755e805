"""A tiny MCP server, on the official SDK."""

from mcp.server.mcpserver import MCPServer

server = MCPServer("words")


@server.tool()
def count_letter(word: str, letter: str) -> int:
    """Count how often a letter occurs in a word."""
    return word.count(letter)


server.run()
