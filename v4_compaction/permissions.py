"""The gate. A table of rules says allow, ask or deny, and a call that may not go on
is stopped by an exception. It is no sandbox: an approved command can do anything."""

from fnmatch import fnmatchcase

from shared.commands.chains import pieces, split, stays_inside
from shared.commands.denials import may_run
from shared.files.globs import Place
from shared.files.secrets import is_secret
from shared.options import Options
from shared.rules import Rule, check_denials, parse_rules
from shared.ui import UI

from .tools import Action, Request, Tool

DENIED = "denied by a rule. Do not look for another way to do it."
UNCLEAR = (
    "not run, because we cannot tell whether it breaks the rule {rule}. Write each "
    "command out, with no variable, eval or piped script in its place."
)
REFUSED = "the user did not approve this, so it was not done."
SKIPPED = "error: not run, because the user said no to an earlier call in this reply."
DEFAULTS = {"read_file": "allow", "list_dir": "allow"}  # where no rule applies

Subject = Place | str  # what a call acts on: a file or folder, or else a command


class Refused(PermissionError):
    """The user said no, which also stops the rest of that reply's calls."""


class Gate:
    """It lives as long as the program, and so do the approvals that it remembers."""

    def __init__(self, options: Options, ui: UI) -> None:
        self.root, self.yes, self.ui = options.workspace.resolve(), options.yes, ui
        # A Rule is a verdict, a tool and a glob, which by default is "*".
        self.rules = parse_rules(options.deny, options.allow)  # Each deny comes first.
        self.unchecked = options.deny  # until we know all the tools
        self.always: set[str] = set()

    def before_plan(self, request: Request) -> None:
        """Planning may open a file, so whatever forbids that must come first."""
        subject = self.subject_of(request)
        if self.look_up(request.tool.name, subject) == "deny":
            raise PermissionError(DENIED)
        if request.tool.name == "edit_file":  # Whether `old` matches gives text away.
            self.approve("read_file", subject, "")
        if request.tool.name == "bash":
            self.refuse_if_unclear(str(subject))

    def refuse_if_unclear(self, command: str) -> None:
        """`$cmd x` may be `rm x`. A deny that cannot tell must not let it through."""
        for rule in self.rules:
            is_for_bash = rule.verdict == "deny" and rule.covers(["bash"])
            if is_for_bash and may_run(command, rule.glob):
                raise PermissionError(UNCLEAR.format(rule=rule))

    def before_run(self, request: Request, action: Action) -> None:
        """The call can work, and we know what it would change. Now we can ask."""
        self.approve(request.tool.name, self.subject_of(request), action.preview)

    def approve(self, tool: str, subject: Subject, preview: object) -> None:
        """Return if the rules or the user allow it. `--yes` lifts no deny."""
        verdict = self.look_up(tool, subject)
        if verdict == "deny":
            raise PermissionError(DENIED)
        if verdict == "ask" and not self.yes:
            self.ask(tool, subject, preview)

    def ask(self, tool: str, subject: Subject, preview: object) -> None:
        """Only a clear yes counts. Any other words go to the model as the reason."""
        is_file = isinstance(subject, Place)
        key = f"{tool} {subject}" if is_file else f"{tool} {subject} {preview}"
        if key in self.always:
            return
        title, scope = (key, key) if is_file else (tool, "this exact call")
        answer = self.ui.confirm(title, preview or subject, always=scope).strip()
        if answer.lower() in ("a", "always"):
            self.always.add(key)
        elif not self.ui.can_ask:  # Under -p, nobody was there to say no.
            raise PermissionError(f"{REFUSED} Ask what to do.")
        elif answer.lower() in ("", "n", "no"):
            raise Refused(f"{REFUSED} Ask what to do.")
        elif answer.lower() not in ("y", "yes"):
            self.ui.notice("Taken as no, and passed on. To approve, type just y.")
            raise Refused(f"{REFUSED} They said: {answer}")

    def look_up(self, tool: str, subject: Subject) -> str:
        """A chain such as `cd src && ls | head` is allowed if each part of it is."""
        verdict = self.first_match(tool, subject)
        if verdict == "ask" and tool == "bash" and isinstance(subject, str):
            parts = split(subject)  # There are none if we do not understand the line.
            verdicts = {self.first_match(tool, part) for part in parts}
            if verdicts == {"allow"} and stays_inside(subject, self.root):
                return "allow"
        return verdict

    def first_match(self, tool: str, subject: Subject) -> str:
        """The first rule that matches decides. With none, only reading is free."""
        for rule in self.rules:
            if fnmatchcase(tool.lower(), rule.tool) and matches(rule, subject):
                return rule.verdict
        if tool == "read_file" and isinstance(subject, Place) and is_secret(subject):
            return "ask"  # .env, a private key, an earlier session and the like
        return DEFAULTS.get(tool, "ask")

    def may_list(self, name: str) -> bool:
        """An error that offers a file's name must not get round a rule."""
        return self.look_up("list_dir", Place(self.root, name)) != "deny"

    def subject_of(self, request: Request) -> Subject:
        """What a rule's glob is compared with."""
        if request.path is None:
            return request.tool.subject(request.arguments)
        return Place(self.root, request.path)

    def check_rules(self, tools: list[Tool]) -> None:
        """A misspelled deny would stop nothing, so the first turn refuses it."""
        check_denials(self.unchecked, [tool.name for tool in tools], self.root)
        self.unchecked = []


def matches(rule: Rule, subject: Subject) -> bool:
    """To allow, a rule must cover the whole. To stop, any part is enough."""
    allows = rule.verdict == "allow"
    if rule.glob == "*":
        return True
    if isinstance(subject, Place):  # `docs` touches docs/a.md, but does not fit it.
        return subject.fits(rule.glob) if allows else subject.touches(rule.glob)
    if allows and rule.is_for_paths():  # `*:*.md` must not allow `rm x y.md`.
        return False
    return matches_command(rule, subject)


def matches_command(rule: Rule, command: str) -> bool:
    """`echo hi; rm x` fits the glob `echo *`, and is two commands."""
    if rule.verdict == "allow":
        is_one = split(command) == [command]
        return command == rule.glob or (is_one and fnmatchcase(command, rule.glob))
    return any(fnmatchcase(piece, rule.glob.lower()) for piece in pieces(command))
