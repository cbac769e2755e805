"""Reads --allow and --deny, and speaks up if one will not do what it seems to say."""

import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from shared.errors import UsageError
from shared.files.globs import forms_of, is_outside, matches_a_file

FILE_TOOLS = ["list_dir", "read_file", "write_file", "edit_file"]
COMMAND = r"[\w-]+ [^/.\\]*"  # a program, and words that are no file names: `git *`
SUSPECT = r"[,;| \\]|^\.\w{1,4}$"  # perhaps a list, a pattern or a bare extension
WRITERS = {"write_file": "edit_file", "edit_file": "write_file"}
# What people write in a glob that we would take for part of a file's name.
NOT_A_GLOB = {
    r"^!": "a glob cannot begin with !. Name what the rule should cover",
    r"^\^|\$$|\(.*\|.*\)|[+@!]\(.*\)": "write a glob such as *.py or *.{py,js}",
    r"\[\[:\w+:\]\]|\{\w+\.\.\w+\}": "write a range like [0-9]",
    r"^[^{]*[,;|] *\*": "give each glob a flag of its own",
    r"^(['\"]).*\1$": "take the quotes off the glob",
    r"^(\$\{?[A-Z_]{2,}\}?|%\w+%)[/\\]": "variables are not expanded. Write the path",
}


@dataclass
class Rule:
    verdict: str  # allow, ask or deny
    tool: str
    glob: str = "*"

    def __str__(self) -> str:
        glob = "" if self.glob == "*" else f":{self.glob}"
        return f"--{self.verdict} '{self.tool}{glob}'"

    def covers(self, tools: list[str]) -> bool:
        return any(fnmatchcase(name.lower(), self.tool) for name in tools)

    def is_for_paths(self) -> bool:
        """Yes if it applies to file tools, unless its glob is plainly a command."""
        return self.covers(FILE_TOOLS) and not re.fullmatch(COMMAND, self.glob)


def parse_rules(deny: list[str], allow: list[str]) -> list[Rule]:
    """Each text is TOOL or TOOL:GLOB. The denials come first."""
    rules = []
    for verdict, texts in [("deny", deny), ("allow", allow)]:
        for text in texts:
            tool, _, glob = text.partition(":")
            rules.append(Rule(verdict, tool.strip().lower(), glob.strip() or "*"))
    return rules


def check_denials(deny: list[str], tools: list[str], root: Path) -> None:
    for rule in parse_rules(deny, []):
        check(rule, tools, root)


def check(rule: Rule, tools: list[str], root: Path) -> None:
    """A program or an extra may take one of our tools away, and rules may name it."""
    tools = list(dict.fromkeys([*tools, *FILE_TOOLS, "bash"]))
    if not rule.covers(tools):
        raise UsageError(f"{rule} names no tool. Use {', '.join(tools)}.")
    if not rule.covers(FILE_TOOLS):
        return
    for pattern, advice in NOT_A_GLOB.items():
        if re.search(pattern, rule.glob) and not rule.covers(["bash"]):
            raise UsageError(f"{rule} would match no file: {advice}.")
    try:
        forms_of(rule.glob, root)
    except ValueError as error:
        raise UsageError(f"{rule} cannot be used: {error}.") from None


def doubts(rule: Rule, rules: list[Rule], root: Path) -> list[str]:
    """What the user should hear at the start about a rule that is valid."""
    tool, glob, found = rule.tool, rule.glob, []

    def suggest(gap: str, better: Rule) -> None:
        if better not in rules:
            found.append(f"{rule} {gap}. You may want {better}.")

    if tool in FILE_TOOLS and is_outside(glob, root):
        found.append(f"{rule} is outside the workspace, where file tools never go.")
    is_odd = any(re.search(pattern, glob) for pattern in [SUSPECT, *NOT_A_GLOB])
    if is_odd and rule.covers(FILE_TOOLS) and not matches_a_file(glob, root):
        found.append(
            f"{rule} matches no file here now. Each flag takes one glob, such as *.py."
        )
    if rule.verdict == "deny" and tool in WRITERS:
        other = WRITERS[tool]
        wider = [r for r in rules if r.verdict == "deny" and r.glob in ("*", glob)]
        if not any(r.covers([other]) for r in wider):
            suggest(f"does not stop {other}", Rule("deny", other, glob))
    if tool == "bash" and glob.endswith(":*"):
        suggest("takes the colon as text", Rule(rule.verdict, tool, f"{glob[:-2]} *"))
    elif tool == "bash" and re.search(r"\{.*,.*\}", glob):
        found.append(f"{rule} takes the braces as text. Give each command a flag.")
    elif rule.verdict == "deny" and tool == "bash" and not glob.endswith("*"):
        suggest("matches nothing with more arguments", Rule("deny", tool, f"{glob} *"))
    if rule.verdict == "allow" and glob != "*":
        if rule.is_for_paths() and rule.covers(["bash"]):
            found.append(f"{rule} allows no command. For those, name the tool: bash.")
        if (
            tool in FILE_TOOLS[1:]
            and glob[-1] not in "/."
            and os.path.isdir(root / glob)
        ):
            suggest("covers nothing in that folder", Rule("allow", tool, f"{glob}/*"))
    return found
