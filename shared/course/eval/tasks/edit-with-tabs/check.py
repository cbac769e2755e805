import re

from checks import gives, raises, read

raises("bank.withdraw(10, 11)", "ValueError")
gives("bank.withdraw(10, 10)", 0)
gives("bank.withdraw(10, 3)", 7)
gives("bank.deposit(10, 3)", 13)
spaces = re.search(r"(?m)^\t* +(if|else|raise|return)\b", read("bank.py"))
assert not spaces, "bank.py was indented with tabs, and now has lines with spaces."
