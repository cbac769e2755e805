"""Marking a class: what `lab grade` and `capstone --grade` have in common."""
