"""A text column's inputs to the models: its score for each class, and its length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from separatrix.encoding.terms import BITS, WORDS, Weigher, in_batches
from separatrix.records.text import TextScorer


class TextInputs(NamedTuple):
    scores: np.ndarray  # texts × scores
    length: np.ndarray  # the logarithm of 1 + the number of characters
    foreign: np.ndarray  # texts that are not blank, yet hold no known word

    def take(self, texts: np.ndarray) -> "TextInputs":
        return TextInputs(self.scores[texts], self.length[texts], self.foreign[texts])

    def columns(self) -> list[np.ndarray]:
        return [*self.scores.T, self.length]

    def names(self, column: str, classes: Sequence[str]) -> list[str]:
        """Of the `columns`. Two classes share the second one's score."""
        scored = classes[len(classes) - self.scores.shape[1] :]
        return [*(f"{column} (reads like {name})" for name in scored), f"{column} (log length)"]


def lengths(texts: Sequence[str]) -> np.ndarray:
    return np.log1p(np.fromiter(map(len, texts), float, len(texts)))


def text_inputs(scorer: TextScorer, texts: Sequence[str]) -> TextInputs:
    weigher = Weigher(scorer.terms)
    scores = np.empty((len(texts), len(scorer.bias)), np.float32)
    known = np.empty(len(texts), bool)
    is_word = (scorer.terms.hashes >> BITS == WORDS).astype(np.float32)
    for batch in in_batches(texts):
        rows = weigher.rows(texts[batch])
        scores[batch] = rows @ scorer.weights + scorer.bias
        known[batch] = rows @ is_word > 0
    length = lengths(texts)
    return TextInputs(scores, length, ~known & (length > 0))
