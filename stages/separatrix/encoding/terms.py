"""Texts as sparse TF-IDF rows of words, pairs of words and runs of characters.

Terms are hashed with array arithmetic, many texts at once: a loop over each word in Python would
take minutes on long documents. A row depends on its own text alone.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from separatrix.reading.limits import MAX_TEXT_LENGTH
from separatrix.reading.spellings import as_typed
from separatrix.records.text import Terms

BITS = 22  # of a term's hash; the two above them hold its family
FAMILY_WEIGHTS = np.array([1.0, 0.5, 1.0])  # the length of a row's words, pairs and characters
WORDS, PAIRS, CHARACTERS = range(3)
HASHES = len(FAMILY_WEIGHTS) << BITS
RUN_LENGTHS = range(2, 6)
RUNS_WITHIN = 1000  # characters from the start of a text
BATCH_CHARACTERS = 200_000
ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, which spreads bits well

BLANK, LETTER, IDEOGRAPH, SIGN = range(4)
UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "MYANMAR", "TIBETAN")


class Found(NamedTuple):
    """Occurrences of terms."""

    at: np.ndarray  # where each starts
    hash: np.ndarray


@cache
def character_kind(character: str) -> int:
    """An IDEOGRAPH is any letter of a script without blanks. It and a SIGN are words on their own."""
    category = unicodedata.category(character)
    if category[0] in "LMN":
        unspaced = unicodedata.name(character, "").startswith(UNSPACED_SCRIPTS)
        return IDEOGRAPH if unspaced else LETTER
    return SIGN if category in ("So", "Sc") or character in "!?" else BLANK


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text[:MAX_TEXT_LENGTH]).casefold()


class Joined:
    """Several texts end to end, as code points, with a blank before and after each."""

    def __init__(self, texts: Sequence[str]) -> None:
        whole = "".join(f" {text} " for text in texts).encode("utf-32-le", "replace")
        self.points = np.frombuffer(whole, np.uint32)
        self.text = np.repeat(np.arange(len(texts)), [len(text) + 2 for text in texts])

    def kinds(self) -> np.ndarray:
        table = np.bincount(self.points).astype(bool).astype(np.int8)
        used = np.flatnonzero(table)
        table[used] = [character_kind(chr(point)) for point in used]
        return table[self.points]


def _followed_by(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    mixed = first * ODD
    return np.asarray((mixed ^ (mixed >> np.uint64(32))) + second)


def _in_family(hashes: np.ndarray, family: int) -> np.ndarray:
    return ((hashes * ODD) >> np.uint64(64 - BITS)).astype(np.int64) + (family << BITS)


@cache
def _place_values() -> np.ndarray:
    return np.cumprod(np.full(64, ODD))


def _words(joined: Joined, pairs: bool) -> Iterator[Found]:
    kinds = joined.kinds()
    within = np.flatnonzero(kinds != BLANK)
    if not len(within):
        return
    begins = (kinds[within] != LETTER) | (kinds[within - 1] != LETTER)
    firsts = np.flatnonzero(begins)
    place = np.arange(len(within)) - firsts[np.cumsum(begins) - 1]
    words = np.add.reduceat(joined.points[within] * _place_values()[place & 63], firsts)
    at = within[firsts]
    yield Found(at, _in_family(words, WORDS))

    # Where no blanks part the words, two or three characters stand in for one.
    two = _followed_by(words[:-1], words[1:])
    touching = (kinds[at[:-1]] == IDEOGRAPH) & (kinds[at[:-1] + 1] == IDEOGRAPH)
    yield Found(at[:-1][touching], _in_family(two[touching], WORDS))
    if pairs:
        apart = ~touching & (joined.text[at[:-1]] == joined.text[at[1:]])
        yield Found(at[:-1][apart], _in_family(two[apart], PAIRS))
        three = np.flatnonzero(touching[:-1] & touching[1:])
        yield Found(at[three], _in_family(_followed_by(two[three], words[three + 2]), PAIRS))


def _runs(joined: Joined) -> Iterator[Found]:
    """With every digit as 0, so that a price or a telephone number is known by its shape."""
    digits = (joined.points >= ord("0")) & (joined.points <= ord("9"))
    points = np.where(digits, ord("0"), joined.points).astype(np.uint64)
    runs = points
    for length in RUN_LENGTHS:
        runs = _followed_by(runs[:-1], points[length - 1 :])
        at = np.flatnonzero(joined.text[: len(runs)] == joined.text[length - 1 :])
        yield Found(at, _in_family(runs[at], CHARACTERS))


def counted(texts: Sequence[str], word_pairs: bool, characters: bool) -> Any:
    """A sparse matrix of texts by hashes: how often each term occurs."""
    from scipy.sparse import csr_array

    texts = [normalised(text) for text in texts]
    joined = Joined(texts)
    keys = [joined.text[found.at] * HASHES + found.hash for found in _words(joined, word_pairs)]
    if characters:
        joined = Joined([as_typed(text[:RUNS_WITHIN]) for text in texts])
        keys += [joined.text[found.at] * HASHES + found.hash for found in _runs(joined)]
    different, counts = np.unique(np.concatenate([np.zeros(0, int), *keys]), return_counts=True)
    starts = np.searchsorted(different, np.arange(len(texts) + 1) * HASHES).astype(np.int32)
    hashes = (different % HASHES).astype(np.int32)
    return csr_array((counts.astype(np.float32), hashes, starts), (len(texts), HASHES))


def in_batches(texts: Sequence[str]) -> Iterator[slice]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += min(len(text), MAX_TEXT_LENGTH) + 2
        if size > BATCH_CHARACTERS or end == len(texts):
            yield slice(start, end)
            start, size = end, 0


class Weigher:
    """TF-IDF: (1 + log count) × rarity, scaled so that each family of terms has a set length."""

    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._places = np.zeros(HASHES, np.int32)  # counted from 1
        self._places[terms.hashes] = np.arange(1, len(terms.hashes) + 1)

    def weighed(self, counts: Any) -> Any:
        """A sparse matrix of texts by known terms, from what `counted` gives."""
        from scipy.sparse import csr_array

        places = self._places[counts.indices] - 1
        known = np.flatnonzero(places >= 0)
        starts = np.searchsorted(known, counts.indptr).astype(np.int32)
        values = (1 + np.log(counts.data[known])) * self._terms.rarity[places[known]]
        text = np.repeat(np.arange(counts.shape[0]), np.diff(starts))
        family = counts.indices[known] >> BITS
        group = text * len(FAMILY_WEIGHTS) + family
        values *= FAMILY_WEIGHTS[family] / np.sqrt(np.bincount(group, values**2))[group]
        return csr_array(
            (values, places[known], starts), (counts.shape[0], len(self._terms.hashes))
        )

    def rows(self, texts: Sequence[str]) -> Any:
        return self.weighed(counted(texts, self._terms.word_pairs, self._terms.characters))
