"""Users' names, cut to fit a figure and still told apart. Widths are in Latin letters."""

import textwrap
import unicodedata
from collections.abc import Sequence
from itertools import accumulate, takewhile

from separatrix.core.errors import isolated

LETTER = 0.6  # of the font's size


def _letters(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def width(text: str) -> int:
    return sum(map(_letters, text))


def inches(texts: Sequence[str], font_size: float) -> float:
    """About how long the longest is when drawn."""
    return max(map(width, texts), default=0) * LETTER * font_size / 72


def _start(text: str, limit: int) -> str:
    return text[: sum(so_far <= limit for so_far in accumulate(map(_letters, text)))]


def _cut(name: str, limit: int) -> str:
    """The middle goes, since names often differ at the end."""
    if width(name) <= limit:
        return name
    return f"{_start(name, limit * 2 // 3 - 1)}…{_start(name[::-1], limit // 3)[::-1]}"


def _shared_start(names: Sequence[str]) -> str:
    places = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in places)


def _distinct(names: Sequence[str], limit: int) -> list[str]:
    cut = [_cut(name, limit) for name in names]
    alike: dict[str, list[int]] = {}
    for i, label in enumerate(cut):
        alike.setdefault(label, []).append(i)
    for places in (places for places in alike.values() if len(places) > 1):
        group = [names[i] for i in places]
        shared = _shared_start(group)
        if not shared or len(set(group)) == 1:
            continue
        # They differ in the middle, so the start that they share goes instead: by words, if it can.
        start = max(map(shared.rfind, " _-")) + 1 or len(shared)
        rests = _distinct([name[start:] for name in group], limit - 1)
        for i, rest in zip(places, rests, strict=True):
            cut[i] = "…" + rest.removeprefix("…") if rest else cut[i]
    return cut


def told_apart(names: Sequence[str], limit: int = 28) -> list[str]:
    """One line each, at most `limit` wide, and no two the same."""
    labels = _distinct([" ".join(name.split()) for name in names], limit)
    return [
        isolated(label if labels.count(label) == 1 else f"{_cut(label, limit - 4)} ({n})")
        for n, label in enumerate(labels, 1)
    ]


def short(name: str, limit: int = 28) -> str:
    return told_apart([name], limit)[0]


def wrapped(label: str, limit: int) -> str:
    """On as many lines as it takes."""
    return "\n".join(textwrap.wrap(label, max(limit * len(label) // max(width(label), 1), 1)))
