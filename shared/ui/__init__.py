"""Where the agent meets a person or a program. The loop itself never prints."""

from shared.options import Options
from shared.ui.base import UI
from shared.ui.plain import JsonUI, PrintUI

__all__ = ["UI", "open_ui"]


def open_ui(options: Options) -> UI:
    if isinstance(options.ui, UI):
        return options.ui
    if options.json:
        return JsonUI(options)
    if options.prompt is not None:
        return PrintUI(options)
    from shared.ui.terminal import TerminalUI  # rich is slow to import

    return TerminalUI(options)
