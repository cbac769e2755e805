"""A tool that finds lines, so that the model need not read every file."""
