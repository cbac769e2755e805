"""The mock model: a script. Its answer follows from the request alone."""
