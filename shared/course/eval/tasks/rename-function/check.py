import re

from checks import gives, read

gives("shapes.area(3, 4)", 12)
gives("shapes.square(5)", 25)
gives("shapes.volume(2, 3, 4)", 24)
code = re.sub("#.*", "", read("shapes.py"))
assert not re.search(r"\bcalc\b", code), "shapes.py still has the name calc."
