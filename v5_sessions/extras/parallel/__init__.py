"""Calls that only read, run side by side."""
