"""A second model call answers some of the gate's questions."""
