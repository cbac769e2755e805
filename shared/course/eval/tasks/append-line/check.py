import re

from checks import read

lines = [line.strip() for line in read("requirements.txt").splitlines()]
lines = [line for line in lines if line and not line.startswith("#")]
has = f"requirements.txt has the lines {lines}"
assert lines[:2] == ["flask==3.0.3", "requests>=2.31"], f"{has}: an old one changed."
added = "\n".join(lines[2:]).lower()
pyyaml = r"pyyaml( *[<>=~!]=? *\d.*| +#.*)?"  # A version or a comment may follow.
assert re.fullmatch(pyyaml, added), f"{has}: one line for pyyaml should follow the two."
