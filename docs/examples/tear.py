"""Cuts the last 20 bytes off a file, as a crash in the middle of a write might."""

import sys
from pathlib import Path

path = Path(sys.argv[1])
path.write_bytes(path.read_bytes()[:-20])
print("The file now ends:", path.read_bytes().splitlines()[-1].decode())
