"""Each extra's rules for the mock model, and its demo."""
