import zlib

from checks import gives, read

gives("units.weeks_to_days(3)", 21)
parts = [part.strip() for part in read("units.py").split("\ndef ")]
others = "".join(part for part in parts if not part.startswith("weeks_to_days"))
is_same = zlib.crc32(others.encode()) == 3976493052
assert is_same, "Something in units.py other than weeks_to_days was changed or lost."
