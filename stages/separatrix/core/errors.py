"""The exceptions that are shown to users as a line of text, without a traceback."""

import re
import unicodedata
from collections.abc import Iterable

# Controls, line breaks, overrides of direction, spaces of no width, and bytes that were not text.
DISRUPTIVE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u200b\ufeff\ud800-\udfff]")


class InputError(ValueError):
    """A file, setting or state that the user can put right; the message says how."""


class Ambiguous(InputError):
    """A file that can be read in two ways. The message names the setting that chooses one."""


def isolated(text: str) -> str:
    """Right-to-left text is fenced off, or it would reorder the words and numbers around it."""
    if any(unicodedata.bidirectional(c) in ("R", "AL", "AN") for c in text):
        return f"\u2068{text}\u2069"
    return text


def quoted(name: object) -> str:
    """A user's text as typed, in quotes. Only what would break the line or the terminal is escaped."""
    escaped = DISRUPTIVE.sub(lambda found: repr(found[0])[1:-1], str(name))
    return f"'{isolated(escaped)}'"


def listing(names: Iterable[object], limit: int = 8) -> str:
    """Quote the first few names for a one-line message."""
    names = list(names)
    shown = ", ".join(quoted(str(name)[:200]) for name in names[:limit])
    return shown + (f" and {len(names) - limit:,} more" if len(names) > limit else "")
