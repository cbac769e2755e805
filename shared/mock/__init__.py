"""The mock model: a script that speaks Chat Completions. It has no memory."""
