"""Finding every simple command in a line of bash, however deeply it is nested.

Nothing is run or expanded. Text that only the shell can know, such as the value of a
variable, becomes the one character UNKNOWN.
"""

import re
from dataclasses import dataclass, field

UNKNOWN = "\0"  # No command holds a NUL.
BLANK = re.compile(r"(?:[ \t]|\\\n)*(?:#[^\n]*)?")
REDIRECTION = re.compile(r"(?:\d*|\{\w+\})(<<<|<<-?|&>>?|[<>]&|>[>|]|<>|[<>](?!\())")
OPERATOR = re.compile(r";;&?|;&|[;&|()\n]")
ORDINARY = re.compile(r"""[^ \t\n;&|()<>'"\\$`]+""")
VARIABLE = re.compile(r"\$(?:\w+|[-@*#?$!])")
ASSIGNMENT = re.compile(r"\w+(?:\[[^]]*\])?\+?=")
BRACES = re.compile(r"\{[^{}]*(?:,|\.\.).*")  # `{a,b}` becomes several words.
# Each of these is followed by a command, or by nothing.
KEYWORDS = {"!", "{", "}", "if", "then", "elif", "else", "fi", "while", "until", "do"}
KEYWORDS |= {"done", "esac"}

Command = list[str]  # a program and its arguments, without their quotes


def simple_commands(line: str) -> list[Command]:
    """A line that we cannot read to its end has an unknown command in it."""
    reader = Reader(line)
    try:
        reader.script()
    except (ValueError, RecursionError):
        reader.found.append([UNKNOWN])
    return reader.found


@dataclass
class Reader:
    """Each method reads one part of the grammar, and moves `at` past it."""

    text: str
    found: list[Command] = field(default_factory=list)
    at: int = 0
    documents: list[tuple[str, bool, bool]] = field(default_factory=list)

    def take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        if match := re.compile(pattern).match(self.text, self.at):
            self.at = match.end()
        return match

    def need(self, pattern: str) -> re.Match[str]:
        if match := self.take(pattern):
            return match
        raise ValueError(f"expected {pattern}")

    def script(self, nested: bool = False) -> None:
        """Commands, up to the end of the text or, if nested, the closing bracket."""
        while self.at < len(self.text):
            is_case = self.command()
            operator = "" if is_case else self.operator()
            if is_case or operator in (";;", ";&", ";;&"):
                self.case_pattern()
            elif operator == "(":
                self.script(nested=True)
            elif operator == ")" and nested:
                return
            elif operator == ")":
                raise ValueError("a bracket was never opened")
        if nested:
            raise ValueError("a bracket was never closed")

    def operator(self) -> str:
        match = self.take(OPERATOR)
        if match and match[0] == "\n":
            self.here_documents()
        return match[0] if match else ""

    def command(self) -> bool:
        """One command, up to an operator. True if it was `case WORD in`."""
        words: Command = []
        while self.has_word():
            start = self.at
            if self.redirection():
                continue
            word = self.word()
            written = self.text[start : self.at]
            if words in (["time"], ["time", "-p"]) and written in KEYWORDS:
                words = []
            if ASSIGNMENT.fullmatch(written) and self.take(r"\("):
                self.words_until(r"\)")  # an array
                if self.take(r"(?=[^\s;&|()<>])"):
                    raise ValueError("a word goes on after an array")
            elif words:
                words.append(word)
            elif written == "case":
                self.words_until(r"in(?=\s)")
                return True
            elif written in ("for", "select", "function"):
                self.take(r"[ \t]+[\w-]+")  # a name, which `do` or `{` may follow
                if self.take(r"\s+in\b"):
                    self.words_until(r"(?=[;\n])")
            elif written == "[[":
                self.words_until(r"\]\]")
            elif written not in KEYWORDS and not ASSIGNMENT.match(written):
                words.append(word)
        if words:
            self.found.append(words)
        elif self.take(r"\(\("):
            self.arithmetic()
        return False

    def has_word(self) -> bool:
        self.take(BLANK)
        rest = self.text[self.at : self.at + 2]
        return rest == "&>" or bool(rest and not OPERATOR.match(rest))

    def words_until(self, end: str) -> None:
        """Words that are no command, though a substitution in one of them is."""
        while self.take(BLANK) and not self.take(end):
            if not (self.operator() or self.take(r"[<>](?!\()")):
                self.word()

    def case_pattern(self) -> None:
        while self.take(BLANK) and self.text.startswith("\n", self.at):
            self.operator()
        if not self.take(r"esac(?![^\s;&|)<>])"):
            self.words_until(r"\)")

    def redirection(self) -> bool:
        if not (match := self.take(REDIRECTION)):
            return False
        self.take(BLANK)
        start, target = self.at, self.word()
        if match[1] in ("<<", "<<-"):
            is_quoted = bool(re.search(r"""['"\\]""", self.text[start : self.at]))
            self.documents.append((target, is_quoted, match[1] == "<<-"))
        return True

    def here_documents(self) -> None:
        """The lines after `<<END` are data, with substitutions unless END is quoted."""
        while self.documents:
            end, is_quoted, skips_tabs = self.documents.pop(0)
            tabs = r"\t*" if skips_tabs else ""
            body = self.need(rf"(?ms)(.*?)^{tabs}{re.escape(end)}$\n?")[1]
            if not is_quoted:
                Reader(body, self.found).quoted(r"\Z")

    def word(self) -> str:
        start, word = self.at, ""
        while True:
            if match := self.take(ORDINARY):
                word += BRACES.sub(UNKNOWN, match[0])
            elif match := self.take(r"'([^']*)'|\$'([^'\\]*)'|\\\n|\\(.)"):
                word += "".join(match.groups(""))
            elif self.take(r"(?s)\$'(?:[^'\\]|\\.)*'"):  # It has escapes, as in \x72.
                word += UNKNOWN
            elif self.take(r'\$?"'):
                word += self.quoted('"')
            elif self.take(r"[<>]\("):
                self.script(nested=True)
                word += UNKNOWN
            elif self.expansion():
                word += UNKNOWN
            elif self.take(r"\$"):
                word += "$"
            elif self.at == start:
                raise ValueError("a word is missing, or a quote was never closed")
            else:
                return word

    def quoted(self, end: str) -> str:
        """Text in which nothing is special but `$`, a backtick and a backslash."""
        text = ""
        while not self.take(end):
            if match := self.take(r'\\\n|\\([$`"\\])'):
                text += match[1] or ""
            elif self.expansion():
                text += UNKNOWN
            else:
                text += self.need(r'(?s)[^$`"\\]+|.')[0]
        return text

    def expansion(self) -> bool:
        if self.take(r"\$\(\("):
            self.arithmetic()
        elif self.take(r"\$\("):
            self.script(nested=True)
        elif self.take(r"\$\{"):
            self.parameter()
        elif self.take("`"):
            inner = self.need(r"(?s)((?:[^`\\]|\\.)*)`")[1]
            self.found += simple_commands(re.sub(r"\\([$`\\])", r"\1", inner))
        else:
            return bool(self.take(VARIABLE))
        return True

    def parameter(self) -> None:
        """The rest of `${name:-default}`. What a lone `'` means there depends on the
        shell and on the quotes around it, so we give up on one."""
        self.need(r"(?![\s|])")  # In the newest bash, `${ command; }` runs it.
        while not self.take(r"\}"):
            if self.take('"'):
                self.quoted('"')
            elif self.take(r"[<>]\("):
                self.script(nested=True)
            elif not self.expansion():
                self.need(r"""(?s)\\.|'[^'"$`}\\]*'|[^']""")

    def arithmetic(self) -> None:
        """The rest of `((1 + 2))`. Unless it ends so, it was a subshell in another."""
        start, depth = self.at, 0
        while depth or not self.take(r"\)\)"):
            if not self.expansion():
                character = self.need("(?s).")[0]
                depth += (character == "(") - (character == ")")
            if depth < 0:
                self.at = start - 1
                self.script(nested=True)
                return
