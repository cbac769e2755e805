"""An agent as a tool."""
