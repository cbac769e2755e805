"""What a deny rule is compared with: each command that a line would start, also
through a program such as `sudo` or `xargs`, whose job is to start another."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from shared.commands import process
from shared.commands.syntax import ASSIGNMENT, UNKNOWN, Command, simple_commands

# Past either of these in one line, we call the rest unknown.
MAX_COMMANDS, MAX_WORDS = 2000, 50_000
# Programs that run their arguments, each with its short options that take a value.
WRAPPERS = {
    **dict.fromkeys(["builtin", "busybox", "command", "coproc", "nohup", "setsid"], ""),
    **dict.fromkeys(["chronic", "chrt", "taskset", "unbuffer", "winpty"], ""),
    **dict.fromkeys(["bundle exec", "pipenv run", "pipx run", "poetry run"], ""),
    **dict.fromkeys(["npm exec", "npx", "pnpm exec", "yarn exec"], "pw"),
    **dict.fromkeys(["conda run", "mamba run", "micromamba run", "uv run"], "npw"),
    "caffeinate": "tw",
    "chroot": "",
    "doas": "Cu",
    "env": "aCPu",
    "exec": "a",
    "flock": "Ew",
    "ionice": "cn",
    "nice": "n",
    "parallel": "aIjNnS",
    "ssh": "BbcDEeFIiJLlmOopQRSWw",
    "stdbuf": "eio",
    "strace": "eopsu",
    "sudo": "CDghpRrTtUu",
    "time": "fo",
    "timeout": "ks",
    "watch": "n",
    "xargs": "adEIJLnPRSs",
    "xvfb-run": "efnps",
}
ONE_OPERAND = {"chroot", "chrt", "flock", "ssh", "taskset", "timeout"}  # before it
USE_A_SHELL = {"parallel", "ssh", "watch"}  # They join their arguments into a line.
SHELLS = {"ash", "bash", "csh", "dash", "fish", "ksh", "sh", "tcsh", "zsh"}
# Programs with an option whose value is a line of shell.
LINE_OPTIONS = {
    **dict.fromkeys(["flock", "runuser", "script", "su"], r"-\w*c|--command=?"),
    "env": r"-[iv]*S|--split-string=?",
}
# Programs with options that are followed by a command.
FINDERS = {
    "find": {"-exec", "-execdir", "-ok", "-okdir"},
    "fd": {"-x", "-X", "--exec", "--exec-batch"},
}
WILDCARD = re.compile(r"[*?]|\[.+\]")


def started(line: str) -> list[str]:
    """Each command, without its quotes. A program that is given by its path is there
    under its bare name too."""
    found = []
    for words in commands_in(line):
        found += [" ".join(words), " ".join([program(words), *words[1:]])]
    return found


def may_run(line: str, glob: str) -> bool:
    """Whether a command in the line could match the glob, for some value of its
    unknown part. It could if all that comes before that part fits the glob's start."""
    glob = glob.lower().lstrip("*")  # or `*rm *` would stop every `echo $x`
    starts = [glob[:length] for length in range(len(glob) + 1)]
    for command in started(line):
        known, unknown, _ = command.lower().partition(UNKNOWN)
        if unknown and any(fnmatchcase(known, start) for start in starts):
            return True
    return False


def commands_in(line: str) -> list[Command]:
    if process.find_shell()[0] == "PowerShell":
        return powershell_commands(line)
    found = simple_commands(line)
    words_read = 0
    for words in found:  # The list grows as it is read.
        words_read += len(words)
        if len(found) > MAX_COMMANDS or words_read > MAX_WORDS:
            return [*found, [UNKNOWN]]
        found += [inner for inner in started_by(words) if inner and inner not in found]
    return found


def powershell_commands(line: str) -> list[Command]:
    """We do not know its grammar, so we cut the line wherever a command may begin."""
    parts = re.split(r"[;&|<>$(){}=\n\r]", re.sub("['\"`]", "", line))
    found = [part.split() for part in parts if part.strip()]
    if re.search(r"(?i)(?<!&)&\s*[$(]|\b(iex|invoke-expression)\b", line):
        found.append([UNKNOWN])
    return found


def program(words: Command) -> str:
    """`/bin/rm` and `rm.exe` are `rm`. `$cmd` and `/bin/r?` may be anything."""
    if UNKNOWN in words[0] or WILDCARD.search(words[0]):
        return UNKNOWN
    return re.split(r"[/\\]", words[0])[-1].lower().removesuffix(".exe")


def started_by(words: Command) -> Iterator[Command]:
    """The commands that this one would start, as far as its arguments say."""
    name, arguments = program(words), words[1:]
    if arguments and f"{name} {arguments[0]}" in WRAPPERS:
        name, arguments = f"{name} {arguments[0]}", arguments[1:]
    if name in WRAPPERS:
        yield from run_by_wrapper(name, arguments)
    if name in LINE_OPTIONS:
        yield from run_by_option(LINE_OPTIONS[name], arguments)
    if name in FINDERS:
        yield from run_by_finder(name, arguments)
    if name in SHELLS:
        yield from run_by_shell(arguments)
    elif name in ("source", ".") and arguments and is_a_stream(arguments[0]):
        yield [UNKNOWN]
    elif name == "eval":
        yield from in_line(" ".join(arguments).removeprefix("-- "))
    elif name == "trap":
        for argument in arguments:
            yield from in_line(argument)
    elif name == "alias":
        for argument in arguments:
            yield from in_line(argument.partition("=")[2] + ' "$@"')
    # `sh -c` is a command behind any program, such as `docker exec`.
    for index, word in enumerate(arguments[:-1]):
        if program([word]) in SHELLS and re.fullmatch(r"-\w*c", arguments[index + 1]):
            yield arguments[index:]


def in_line(line: str) -> list[Command]:
    """A shell reads this text again, so an unknown part could be a whole command."""
    return simple_commands(line) + ([[UNKNOWN]] if UNKNOWN in line else [])


def is_a_stream(script: str) -> bool:
    """A file is a program like any other. A pipe holds commands that we cannot see."""
    return script in ("-", UNKNOWN) or script.startswith(("/dev/", "/proc/"))


def run_by_shell(arguments: Command) -> list[Command]:
    options = ""
    for before, word in zip(["", *arguments], arguments, strict=False):
        if word in ("--version", "--help"):
            return []
        if re.fullmatch(r"[-+]\w+", word):
            options += word
        elif word.startswith("--") or re.fullmatch(r"[-+]\w*[oO]|--rcfile", before):
            continue
        elif "c" in options:
            return in_line(word)
        elif "s" not in options and not is_a_stream(word):
            return []
    return [[UNKNOWN]]  # It reads its commands from its input.


def run_by_wrapper(name: str, arguments: Command) -> Iterator[Command]:
    if name == "command" and arguments[:1] in (["-v"], ["-V"]):  # It only looks.
        return
    for start in program_places(name, arguments):
        words = arguments[start:]
        if name in ("xargs", "parallel"):  # They add arguments of their own.
            mark = placeholder(arguments[:start])
            words = [word.replace(mark, UNKNOWN) for word in words] + [UNKNOWN]
        yield words
        if name in USE_A_SHELL:
            yield from in_line(" ".join(arguments[start:]))


def program_places(name: str, arguments: Command) -> Iterator[int]:
    """Where the wrapped program's name may be. We do not know which long options take
    a value, so the word after one may be the program, and so may a later word."""
    takes_value = re.compile(rf"-[^-{WRAPPERS[name]}]*[{WRAPPERS[name]} ]")
    operands = int(name in ONE_OPERAND)
    option, maybe_values = "", 0
    for index, word in enumerate(arguments):
        before, option = option, ""
        if takes_value.fullmatch(before):
            continue
        if word.startswith("-"):
            option = word
            continue
        maybe_values += bool(re.fullmatch(r"--[\w-]+", before))
        if operands:
            operands -= 1
        elif not ASSIGNMENT.match(word):
            yield index
            if not maybe_values:
                return
            maybe_values -= 1


def placeholder(options: Command) -> str:
    """The text that `xargs -I TEXT` replaces with a line of its input."""
    match = re.search(r"(?:^| )(?:-\w*?[IJ] ?|-i|--replace=)(\S+)", " ".join(options))
    return match[1] if match else "{}"


def run_by_option(option: str, arguments: Command) -> Iterator[Command]:
    for index, word in enumerate(arguments):
        if match := re.match(option, word):
            yield from in_line(" ".join([word[match.end() :], *arguments[index + 1 :]]))


def run_by_finder(name: str, arguments: Command) -> Iterator[Command]:
    for index, word in enumerate(arguments):
        if word in FINDERS[name]:
            rest = [word.replace("{}", UNKNOWN) for word in arguments[index + 1 :]]
            words = rest[: rest.index(";")] if ";" in rest else rest
            yield words if name == "find" else [*words, UNKNOWN]
