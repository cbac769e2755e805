"""A prompt and a tool for a model that is too small to write an edit as JSON."""
