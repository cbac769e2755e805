"""Everything that is no lesson's idea: HTTP, the screen, the mock, the course."""

__version__ = "0.1.0"
