"""v5 inside an editor. This extra is a command, and `command.py` starts it."""
