"""The gate. Between planning a call and running it, a table of rules says allow,
ask or deny. It is no sandbox: an approved command can do anything that you can."""

import json
import os
import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from shared.ui import UI

from .tools import Plan

DENIED = "error: denied by a rule. Do not look for another way to do it."
REFUSED = "error: the user did not approve this, so it was not done. Ask what to do."
SHELL_SYNTAX = r"[;&|<>$`(){}\n\r]"  # Each can join a second action to a command.
SECRETS = [".env", ".env.*", "*.env", ".envrc", "*.pem", "*.key", "id_rsa*"]
SECRETS += ["id_ed25519*", ".ssh", ".aws", ".netrc", ".npmrc", ".pypirc", ".pinocchio"]

Subject = Path | str  # what a call acts on: a resolved path, or a command


@dataclass
class Rule:
    verdict: str  # allow, ask or deny
    tool: str
    glob: str = "*"


# The first rule that matches decides. With none, we ask.
DEFAULT_RULES = [
    *[Rule("ask", "read_file", name) for name in SECRETS],
    Rule("allow", "read_file"),
    Rule("allow", "list_dir"),
]


class Gate:
    def __init__(
        self, root: Path, allow: list[str], deny: list[str], yes: bool
    ) -> None:
        self.root, self.yes = root.resolve(), yes
        self.rules = parse("deny", deny) + parse("allow", allow) + DEFAULT_RULES
        self.always: set[tuple[str, Subject]] = set()

    def refusal(self, plan: Plan, ui: UI) -> str | None:
        """What to tell the model instead of running the plan. None: go ahead."""
        subject = subject_of(plan)
        verdict = self.verdict(plan.name, subject)
        if verdict == "deny":
            return DENIED
        if plan.action is None:
            # It will fail, so there is nothing to ask. But the reason may give
            # away something about a file that the model is not allowed to read.
            is_file = isinstance(subject, Path)
            if not is_file or self.verdict("read_file", subject) == "allow":
                return None
            ui.notice(f"Not telling the model: {plan.error}")
            return REFUSED
        if verdict == "allow" or self.ask(plan.name, subject, plan.action.preview, ui):
            return None
        return REFUSED

    def ask(self, tool: str, subject: Subject, preview: str, ui: UI) -> bool:
        question = title(tool, subject, self.root)
        answer = ui.confirm(question, preview or str(subject)).strip().lower()
        if answer in ("a", "always"):
            self.always.add((tool, subject))
        return answer in ("y", "yes", "a", "always")

    def verdict(self, tool: str, subject: Subject) -> str:
        verdicts = [self.look_up(tool, subject)]
        if tool == "edit_file":  # Whether `old` matches is a way to read the file.
            verdicts.append(self.look_up("read_file", subject))
        if "deny" in verdicts:
            return "deny"
        answered = self.yes or (tool, subject) in self.always
        return "ask" if "ask" in verdicts and not answered else "allow"

    def look_up(self, tool: str, subject: Subject) -> str:
        for rule in self.rules:
            if self.matches(rule, tool, subject):
                return rule.verdict
        return "ask"

    def matches(self, rule: Rule, tool: str, subject: Subject) -> bool:
        """To allow, a rule must cover the whole. To stop, any part is enough."""
        if not fnmatchcase(tool.lower(), rule.tool):
            return False
        if rule.glob == "*":
            return True
        if isinstance(subject, Path):
            return matches_path(rule, subject.relative_to(self.root), self.root)
        return matches_command(rule, subject)


def matches_command(rule: Rule, command: str) -> bool:
    parts = re.split(SHELL_SYNTAX, command)
    if rule.verdict == "allow":
        return command == rule.glob or (
            len(parts) == 1 and fnmatchcase(command, rule.glob)
        )
    parts = [" ".join(part.lower().split()) for part in [command, *parts]]
    return any(fnmatchcase(part, rule.glob.lower()) for part in parts)


def matches_path(rule: Rule, path: Path, root: Path) -> bool:
    # In lower case, because on macOS and Windows `.ENV` opens `.env`.
    name, glob = path.as_posix().lower(), resolved(rule.glob, root)
    if rule.verdict == "allow":
        return fnmatchcase(name, glob)
    return fnmatchcase(f"/{name}/", f"*/{glob}/*")


@cache
def resolved(glob: str, root: Path) -> str:
    """A rule's path, spelt as a call's path is: `./Docs/` becomes `docs`."""
    name = Path(os.path.relpath((root / glob).resolve(), root)).as_posix()
    return "*" if name == "." else name.lower()


def subject_of(plan: Plan) -> Subject:
    if "path" in plan.arguments:
        return Path(plan.arguments["path"])
    if plan.name == "bash":
        return str(plan.arguments.get("command", ""))
    return json.dumps(plan.arguments)


def title(tool: str, subject: Subject, root: Path) -> str:
    if isinstance(subject, Path):
        return f"{tool} {subject.relative_to(root).as_posix()}"
    return tool


def parse(verdict: str, texts: list[str]) -> list[Rule]:
    """Rules from the command line, where each is TOOL or TOOL:GLOB."""
    rules = []
    for text in texts:
        tool, _, glob = text.partition(":")
        rules.append(Rule(verdict, tool.strip().lower(), glob.strip() or "*"))
    return rules
