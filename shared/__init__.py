"""What the stages import: HTTP, the screen, the disk, processes and the mock.

`cli` is the command, and `course` is the tools around the lessons.
"""

__version__ = "3.0.0"
