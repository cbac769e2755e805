"""The live book: the plain one, with a Python that runs the stages and the labs.

The modules here build it. `script/` runs in the page, and `guest/` in its Python.
"""
