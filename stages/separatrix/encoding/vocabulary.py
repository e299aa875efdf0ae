"""Which spellings are one category, within a column and between two files."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from separatrix.reading.spellings import folded, is_missing, loosely, missing_among, truth

INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
GENOTYPE = re.compile(r"(?:([a-z])\1)+")


def _differ_only_in_style(spellings: list[str], all_keys: set[str]) -> bool:
    """Yes, yes and YES do. Case tells apart AA, Aa and aa, Co and CO, mW and MW, A and a."""
    key = folded(spellings[0])
    styles = (str.lower, str.upper, str.title, str.capitalize)
    if not all(any(word == style(word) for style in styles) for word in spellings):
        return False
    if len(key) == 1:
        return any(all_keys <= pair for pair in INITIALS) or not key.isalpha()
    if GENOTYPE.fullmatch(key):
        return False
    return len(key) > 2 or truth(key) is not None or any(map(str.islower, spellings))


def respellings(words: Sequence[str], counts: np.ndarray) -> dict[int, int]:
    """For each word that is another spelling of a commoner one, the place of that one."""
    groups = defaultdict(list)
    used = np.flatnonzero(counts).tolist()
    for code in sorted(used, key=lambda code: (-counts[code], words[code])):
        groups[loosely(words[code])].append(code)
    all_keys = {key for key in groups if not is_missing(key)}
    usual: dict[int, int] = {}
    for first, *others in groups.values():
        alike = [code for code in others if folded(words[code]) == folded(words[first])]
        spellings = [words[code] for code in (first, *alike)]
        if alike and _differ_only_in_style(spellings, all_keys):
            usual |= dict.fromkeys(alike, first)
        # A slip of the hand, such as a final stop, is rare.
        slips = [code for code in others if counts[code] < 5 and counts[first] >= 10 * counts[code]]
        usual |= dict.fromkeys(slips, first)
    return usual


def _unique_places(known: Sequence[str], key: Callable[[str], object]) -> dict[object, int]:
    places = defaultdict(list)
    for place, word in enumerate(known):
        places[key(word)].append(place)
    return {found: at[0] for found, at in places.items() if len(at) == 1}


def places_among(
    known: Sequence[str], words: Sequence[str], key: Callable[[str], str] = loosely
) -> np.ndarray:
    """Each word's place in `known`, whatever its spelling, or −1."""
    exact = {word: place for place, word in enumerate(known)}
    loose = _unique_places(known, key)
    marks = missing_among(known)
    blank = exact[min(marks)] if marks else -1
    truths = [truth(word) for word in known if word not in marks]
    # Only in a column of yes and no does 1 mean yes. Elsewhere N may be north.
    by_truth = _unique_places(known, truth) if None not in truths else {}

    def place(word: str) -> int:
        if word in exact:
            return exact[word]
        if key(word) in loose and key(word):
            return loose[key(word)]
        if is_missing(word):
            return blank
        return -1 if truth(word) is None else by_truth.get(truth(word), -1)

    return np.array([place(word) for word in words], int)
