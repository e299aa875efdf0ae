"""The words that pull a text toward each class. Only those fit to print in a shared report.

A word must be common to many different texts, have no digit, and be written in lower case in a
good share of them, which a name seldom is.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from separatrix.encoding.terms import IDEOGRAPH, LETTER, character_kind
from separatrix.encoding.text_inputs import text_inputs
from separatrix.records.notes import TellingWords
from separatrix.records.text import TextScorer

FEWEST_TEXTS = 20
LEAST_SHARE = 0.002
LOWER_CASE_SHARE = 0.3
SHOWN = 10  # for each class
READ_CHARACTERS = 3_000_000
START = 2000  # characters of each text
EDGES = "\"'“”‘’«»()[]{}<>.,;:!?¿¡…*-–—।؟،"


def _words(text: str) -> Iterator[str]:
    for piece in text[:START].split():
        word = piece.strip(EDGES)
        if word.isascii():
            if word.isalpha() and len(word) > 1:
                yield word
            continue
        kinds = [None if c.isnumeric() else character_kind(c) for c in word]
        if set(kinds) == {LETTER}:
            yield word
        pairs = (at for at in range(len(word) - 1) if kinds[at] == kinds[at + 1] == IDEOGRAPH)
        yield from (word[at : at + 2] for at in pairs)


def _common_words(
    texts: Sequence[str], y: np.ndarray
) -> tuple[dict[str, Counter[int]], Counter[int]]:
    """For each such word its number of texts by class, and the number of all the texts read."""
    found: dict[str, Counter[int]] = defaultdict(Counter)
    lower_case, sizes, seen = Counter[str](), Counter[int](), set()
    step = sum(min(len(text), START) for text in texts) // READ_CHARACTERS + 1
    for text, label in zip(texts[::step], y[::step].tolist(), strict=True):
        # A form letter counts once, whatever numbers were put into it.
        if (key := re.sub(r"\d+", "", text[:START])) in seen:
            continue
        seen.add(key)
        sizes[label] += 1
        words = set(_words(text))
        lower_case.update(word for word in words if word == word.lower())
        for word in {word.lower() for word in words}:
            found[word][label] += 1
    enough = max(FEWEST_TEXTS, LEAST_SHARE * len(seen))
    common = {
        word: counts
        for word, counts in sorted(found.items())
        if counts.total() >= enough and lower_case[word] >= LOWER_CASE_SHARE * counts.total()
    }
    return common, sizes


def _beyond_chance(counts: Counter[int], label: int, share: float) -> bool:
    """Whether the class has the word four standard deviations more often than its `share`."""
    expected = share * counts.total()
    return bool(counts[label] - expected > 4 * np.sqrt(expected * (1 - share)))


def telling_words(
    scorer: TextScorer, texts: Sequence[str], y: np.ndarray, classes: Sequence[str]
) -> Iterator[TellingWords]:
    """`texts` and `y` are those of the training rows."""
    common, sizes = _common_words(texts, y)
    words = list(common)
    pull = text_inputs(scorer, words).scores - scorer.bias
    pull = np.hstack([-pull, pull]) if len(classes) == 2 else pull
    for label, name in enumerate(classes):
        share = sizes[label] / sizes.total()
        ranked = (words[at] for at in np.argsort(-pull[:, label]) if pull[at, label] > 0)
        if shown := [word for word in ranked if _beyond_chance(common[word], label, share)]:
            yield TellingWords(scorer.column, name, shown[:SHOWN])
