"""How a text column becomes a few numbers: a linear score for each class, from its terms."""

import numpy as np

from separatrix.records.record import Record


class Terms(Record, frozen=True):
    """The terms that count. Each is known only by its hash, so no word is stored."""

    word_pairs: bool
    characters: bool  # whether runs of characters count as terms too
    hashes: np.ndarray  # ascending
    rarity: np.ndarray  # inverse document frequency


class TextScorer(Record, frozen=True):
    column: str
    terms: Terms
    # Terms × scores. Two classes share one score; a text that tells nothing of them has none.
    weights: np.ndarray
    bias: np.ndarray
