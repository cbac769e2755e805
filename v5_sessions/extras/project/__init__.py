"""Standing orders, skills and @files."""
