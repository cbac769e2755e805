"""The prompt in a terminal: line editing, history, and messages of several lines."""

from prompt_toolkit import PromptSession
from prompt_toolkit.input.typeahead import get_typeahead
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent

from shared.ui.drawing import PROMPT


class Editor:
    def __init__(self) -> None:
        keys = KeyBindings()
        keys.add("enter")(enter)
        keys.add("escape", "enter")(lambda key: key.current_buffer.insert_text("\n"))
        self.session: PromptSession[str] = PromptSession(
            [("ansigreen bold", PROMPT)], multiline=True, key_bindings=keys
        )

    def read(self, waiting: str) -> str:
        """`waiting` is put in the editor, to send, change or drop."""
        if waiting:  # An earlier prompt may have read past its own Enter.
            early = "".join(key.data for key in get_typeahead(self.session.input))
            waiting = early.replace("\r", "\n") + waiting
        return self.session.prompt(default=waiting.rstrip("\n"))


def enter(key: KeyPressEvent) -> None:
    buffer = key.current_buffer
    if buffer.document.text_before_cursor.endswith("\\") and (
        buffer.document.is_cursor_at_the_end_of_line
    ):
        buffer.delete_before_cursor()
        buffer.insert_text("\n")
    else:
        buffer.validate_and_handle()
