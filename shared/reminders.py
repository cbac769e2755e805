"""Signs that a model meant to call a tool and did not, and what it is then told.

The client adds a call that cannot run to such a reply, with the sign as its arguments.
The reminder comes back as that call's result, so it is shown, counted and saved like
any other. No JSON reader takes a sign, so no agent can run one by mistake.
"""

QUOTED, CUT_OFF, NOT_MADE = "(written amid text)", "(cut off)", "(never made)"
NOT_RUN = "(never run)"
REMINDERS = {
    QUOTED: "that call was written amid text, so it was not run. To run it, send the "
    "call again by itself, with no other words.",
    CUT_OFF: "your reply was too long or malformed, and was lost. Send one short call.",
    NOT_MADE: "no file has been changed yet. Call edit_file now, with `path`, `old` "
    "and `new`. If no change is needed, say why.",
    NOT_RUN: "nothing has been run yet, so you do not know what it prints. Call bash "
    "now, with `command`.",
}
