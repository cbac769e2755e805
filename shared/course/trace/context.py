"""One line of a session, whoever wrote it, and what the model is sent after it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from shared.files.excerpts import size_of
from shared.llm.usage import Counts


@dataclass
class Prompt:
    """The system prompt and the tools, as far as the session holds them."""

    texts: list[str] = field(default_factory=list)
    sections: dict[str, str] = field(default_factory=dict)
    tools: dict[str, str] = field(default_factory=dict)  # each as JSON, by its name

    def sizes(self) -> dict[str, int]:
        text = "\n\n".join(filter(None, [*self.texts, *self.sections.values()]))
        tools = "".join(self.tools.values())
        return {"system text": tokens(text), "tool definitions": tokens(tools)}


@dataclass(eq=False)
class Entry:
    line: int
    parent: "Entry | None"  # In pi's tree, that need not be the line before.
    role: str = "other"  # or user, assistant, tool, system, summary, replacement
    text: str = ""
    calls: dict[str, tuple[str, str]] = field(default_factory=dict)  # name, arguments
    answers: str = ""  # a call's id
    is_error: bool | None = None  # None if the file does not say
    usages: list[Counts] = field(default_factory=list)  # one for each request
    cost: float | None = None
    seconds: int | None = None
    model: str = ""
    change: str = ""  # why the next request may begin differently
    warnings: list[str] = field(default_factory=list)  # what we did not understand
    by_stage_5: bool = False  # whether it follows the header that stage 5 writes

    is_sent: bool = False  # whether it is one of the conversation's messages
    kept: "list[Entry] | None" = None  # what stays, if this replaces all the rest
    target: "Entry | None" = None  # the message that this one replaces or takes out
    declared: Prompt | None = None  # what this line adds to the prompt
    prompt: Prompt = field(default_factory=Prompt)  # as it stands after this line

    size: int = 0  # These two are estimates, in tokens.
    context: int = 0  # of all that is in view, up to and with this entry

    def view(self) -> list["Entry"]:
        """The messages that the model would be sent after this entry."""
        entries = self.since_compaction()
        edits = {entry.target: entry for entry in entries if entry.target}
        view = []
        for entry in entries:
            if entry.is_sent and entry not in edits:
                view.append(entry)
            elif entry.is_sent and edits[entry].role == "replacement":
                view.append(edits[entry])
        return view

    def since_compaction(self) -> list["Entry"]:
        """The last summary on this branch, what it kept, and all that followed it."""
        later: list[Entry] = []
        for entry in self.back_to_root():
            if entry.kept is not None:
                return [entry, *entry.kept, *reversed(later)]
            later.append(entry)
        return later[::-1]

    def back_to_root(self) -> Iterator["Entry"]:
        entry: Entry | None = self
        while entry:
            yield entry
            entry = entry.parent

    def follow(self, parent: "Entry | None") -> None:
        """An entry starts with what was true before it."""
        self.parent = parent
        self.prompt = parent.prompt if parent else Prompt()
        self.by_stage_5 = parent.by_stage_5 if parent else False

    def measure(self) -> None:
        """Most entries only add to the view, so most need not walk through it."""
        self.size = tokens(self.text)
        self.size += sum(tokens(arguments) for _, arguments in self.calls.values())
        if self.role != "other":
            self.size += 1  # for the role
        if self.kept is not None or self.target or self.declared:
            self.context = sum(self.prompt.sizes().values())
            self.context += sum(entry.size for entry in self.view())
        else:
            self.context = self.parent.context if self.parent else 0
            self.context += self.size if self.is_sent else 0


def tokens(text: str) -> int:
    """Four bytes make a token, and we round up."""
    return (size_of(text) + 3) // 4
