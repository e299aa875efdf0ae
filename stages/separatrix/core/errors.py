"""The exceptions that are shown to users as a line of text, without a traceback."""

from collections.abc import Iterable


class InputError(ValueError):
    """A file, setting or state that the user can put right; the message says how."""


class Ambiguous(InputError):
    """A file that can be read in two ways. The message names the setting that chooses one."""


def quoted(name: object) -> str:
    """A user's text as typed, in quotes. Only what would break the line or the terminal is escaped."""
    return (
        "'"
        + "".join(c if c.isprintable() or c in "\u3000\u200d" else repr(c)[1:-1] for c in str(name))
        + "'"
    )


def listing(names: Iterable[object], limit: int = 8) -> str:
    """Quote the first few names for a one-line message."""
    names = list(names)
    shown = ", ".join(quoted(str(name)[:200]) for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
