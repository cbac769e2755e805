"""Plumbing for the mcp extra: its file, and the processes that the file names."""
