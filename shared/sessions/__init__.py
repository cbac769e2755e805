"""What lies under a session: choosing its file, holding it, and checking a line."""

from shared.sessions.choosing import choose_file
from shared.sessions.held_file import HeldFile
from shared.sessions.records import HEADER, parse, warn_of_damage

__all__ = ["HEADER", "HeldFile", "choose_file", "parse", "warn_of_damage"]
