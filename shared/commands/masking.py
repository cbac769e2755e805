"""A command may need your GITHUB_TOKEN, and `env` prints it. The model does not."""

import os
import re

SECRET_NAME = re.compile(
    r"(?i)(TOKEN|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIALS?|APIKEY|SSHPASS|_PWD"
    r"|(^|_)(KEY|PASS|PAT|AUTH|COOKIE|DSN|WEBHOOK(_URL)?$))(_|\d*$)"
)
ABOUT_A_SECRET = re.compile(
    r"(?i)_(FILE|PATH|DIR|SOCK|NAME|USER|TYPE|METHOD|HOST|(?<!WEBHOOK_)URL)$|^GIT_CONFIG_KEY"
)
IN_A_URL = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
STOCK_VALUES = {"password", "postgres", "changeme", "disabled", "required", "localhost"}
MIN_LENGTH = 8  # A shorter value, such as `1` or `true`, turns up in any text.
MIN_PART = 4


def masked(text: str, cut_before: bool = False, cut_after: bool = False) -> str:
    """Where the text was cut, what is left of a value is replaced too."""
    values, labelled = secrets() if text else ({}, {})
    for value in sorted(values, key=len, reverse=True):
        text = text.replace(value, values[value])
        for size in range(len(value) - 1, MIN_PART - 1, -1):
            if cut_before and text.startswith(value[-size:]):
                text = values[value] + text[size:]
            if cut_after and text.endswith(value[:size]):
                text = text[:-size] + values[value]
    for pattern, mark in labelled.items():
        text = re.sub(pattern, r"\1" + mark.replace("\\", ""), text)
    return text


def secrets() -> tuple[dict[str, str], dict[str, str]]:
    """The values to replace anywhere, and patterns for those that need their label."""
    values, labelled = {}, {}
    for name, whole in os.environ.items():
        mark, found = f"[value of {name} hidden]", IN_A_URL.findall(whole)
        if SECRET_NAME.search(name) and not ABOUT_A_SECRET.search(name):
            is_a_file = os.path.isabs(whole) and os.path.exists(whole)
            found += [] if is_a_file else whole.splitlines()
        for value in filter(None, map(str.strip, found)):
            if len(value) >= MIN_LENGTH and value.lower() not in STOCK_VALUES:
                values[value] = mark
            else:
                label = (
                    rf"""\b{re.escape(name)}["']?(?:=|: )["']?|://[^/:@\s]*:(?=\S*@)"""
                )
                labelled[rf"({label}){re.escape(value)}(?!\w)"] = mark
    return values, labelled
