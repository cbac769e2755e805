"""What the stages import: HTTP, the screen, the disk, processes and the mock.

`cli` is the command, and `course` is the tools around the lessons.
"""

import os

__version__ = "1.0.0"
# A copy of a released stage imports a few modules by names that they no longer have.
__path__.append(os.path.join(os.path.dirname(__file__), "released"))
