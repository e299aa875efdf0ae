"""The one exception that is shown to users as a line of text, without a traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, setting or state that the user can put right; the message says how."""


def listing(names: Iterable[object], limit: int = 8) -> str:
    """Quote the first few names for a one-line message."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:60]) for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
