from pathlib import Path

from checks import answers, unchanged

unchanged("retry.py")
added = [path.name for path in Path().glob("[!._]*") if path.name != "retry.py"]
assert not added, f"{added[0]} was added, and should not have been."
answers(17)
