"""Keeps a learner's copy of a 0.1.0 stage running. Nothing of ours imports from here.

This folder is on `shared.__path__`, so `released/skills.py` is also `shared.skills`.
"""
