"""The advice that fits one failure, in the language of the program that failed."""

import re

from shared.course.capstone import crash
from shared.course.capstone.expecting import Crashed, Exited, Stalled, TimedOut
from shared.course.capstone.judge import Failed
from shared.course.capstone.language import Language
from shared.course.capstone.trial import Trial

NULL = 'Beside tool calls, a reply\'s "content" can be null, whole or streamed.'
NULL_FIX = {
    Language.PYTHON: 'Read it as reply.get("content") or "".',
    Language.NODE: 'Read it as reply.content ?? "".',
    Language.OTHER: "Treat that as no text.",
}
FLUSH = (
    "It is running, but has printed nothing since the reply. If you do print the "
    "answer, is it flushed? Output to a pipe is held back until then."
)
SILENT = {
    Language.PYTHON: f"{FLUSH} Use print(text, flush=True).",
    Language.NODE: "It is running, but has printed nothing since the reply. Check "
    "that you await the reply, and then print it.",
    Language.OTHER: FLUSH,
}
ON_STDERR = "The answer went to stderr. Print it on stdout."
ONE_LINE = "Read one line at a time, and not all of stdin, which stays open."
SLOW_START = "If your program is slow to build or start, raise --timeout."
EARLY_END = "It ended before it had sent any request, so fix that first."
CRASH = "Start from that error. If it comes from what this step tests:"
NOTHING = re.compile(r"\b(None(Type)?|null|nil|NullPointerException)\b")


def hint(failed: Failed) -> str:
    why, trial, language = failed.why, failed.trial, failed.language
    usual = failed.step.hint_for(language)
    if tripped_on_null(trial):
        return f"{NULL} {NULL_FIX[language]}"
    if isinstance(why, Exited) and not trial.model.received:
        return EARLY_END
    if isinstance(why, Crashed):
        return f"{CRASH} {usual}"
    if not isinstance(why, Stalled):
        return usual
    if not trial.model.received:
        slow = f" {SLOW_START}" if isinstance(why, TimedOut) else ""
        return f"{ONE_LINE}{slow} {usual}"
    if trial.unshown and trial.unshown in trial.program.errors.text():
        return ON_STDERR
    if trial.unshown and trial.program.output.total == trial.printed_before_reply:
        return f"{SILENT[language]} {usual}"
    return usual


def tripped_on_null(trial: Trial) -> bool:
    """Whether its last error looks like a null "content" that was used as text."""
    errors = trial.program.errors.text()
    error = crash.last_error(errors)
    nulls = [reply["content"] is None for reply in trial.replies]
    if not any(nulls) or not NOTHING.search(error):
        return False
    if missing := re.search(r"has no attribute '(\w+)'", error):
        return hasattr(str, missing[1])
    return nulls[-1] or "content" in errors[-500:]
