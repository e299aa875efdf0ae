"""Learn a text column's scores: a linear SVM on TF-IDF, fitted across parts of the training rows.

A score that had seen its own row's label would look far better than it is, to the models and to
the search alike. So each training row is scored by an SVM that was fitted without its part. Test
rows and new rows are scored by the SVM fitted on all the parts.
"""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from msgspec.structs import replace

from separatrix.core.sampling import deal
from separatrix.encoding.columns import Column
from separatrix.encoding.groups import by_value, joined, known, numbered
from separatrix.encoding.telling_words import telling_words
from separatrix.encoding.terms import HASHES, Weigher, counted, in_batches
from separatrix.encoding.text_inputs import TextInputs, lengths, text_inputs
from separatrix.reading.limits import MAX_TERMS, MAX_TEXT_LENGTH, MAX_TEXT_WEIGHTS
from separatrix.records.notes import TellingWords
from separatrix.records.text import Terms, TextScorer

PARTS = 5
MAX_ENTRIES = 40_000_000  # of the sparse matrix; fitting takes about 40 bytes for each
SHORT_TEXT = 400  # characters; in longer texts, words say all that runs of characters would
CHARACTERS_UP_TO = 10_000_000  # in all the training rows; each gives about four entries
PAIRS_UP_TO = 100_000_000


class Training(NamedTuple):
    """The training rows, as `Dataset.train` will have them."""

    rows: np.ndarray
    y: np.ndarray
    classes: list[str]
    groups: np.ndarray
    times: np.ndarray | None  # under a split by time
    seed: int


class Part(NamedTuple):
    """Masks of the training rows."""

    scored: np.ndarray
    taught_by: np.ndarray


class Linear(NamedTuple):
    weights: np.ndarray
    bias: np.ndarray


class FittedText(NamedTuple):
    column: Column  # with its inputs, for every row of the table
    scorer: TextScorer
    words: list[TellingWords]


def _groups(column: Column, training: Training) -> np.ndarray:
    """For each training row, a number that it shares with rows that would give its label away."""
    every_row = np.ones(len(training.rows), bool)
    same_text = by_value(column.values[training.rows], known(column, training.rows))
    return joined(numbered(training.groups, every_row), same_text).groups


def _parts(training: Training, groups: np.ndarray) -> Iterator[Part]:
    earliest = np.ones(len(groups), bool)
    if training.times is not None:
        # A row is scored from earlier rows only, except in the first period, which has none.
        ends = np.quantile(training.times, np.arange(1, PARTS + 1) / (PARTS + 1), method="lower")
        period = np.searchsorted(ends, training.times)
        yield from (Part(period == p, period < p) for p in range(1, PARTS + 1))
        earliest = period == 0
    rng = np.random.default_rng(training.seed)
    dealt = np.full(len(groups), -1)
    dealt[earliest] = deal(training.y[earliest], groups[earliest], rng).through * PARTS
    yield from (Part(dealt == p, earliest & (dealt != p)) for p in range(PARTS))


def _counts(texts: Sequence[str], word_pairs: bool, characters: bool) -> list[Any]:
    """In batches, for as many of the texts as the limit on entries allows."""
    batches, entries = [], 0
    for batch in in_batches(texts):
        batches.append(counted(texts[batch], word_pairs, characters))
        entries += batches[-1].nnz
        if entries > MAX_ENTRIES:
            break
    return batches


def _vectorised(texts: Sequence[str], classes: int) -> tuple[Terms, Any]:
    """The terms that two texts or more share, and the TF-IDF rows of the first texts."""
    from scipy.sparse import vstack

    sizes = np.minimum([len(text) for text in texts], MAX_TEXT_LENGTH)
    short = np.median(sizes[sizes > 0]) <= SHORT_TEXT if sizes.any() else False
    characters = bool(short and sizes.sum() <= CHARACTERS_UP_TO)
    word_pairs = bool(sizes.sum() <= PAIRS_UP_TO)
    batches = _counts(texts, word_pairs, characters)
    frequency = np.zeros(HASHES, np.int32)
    for counts in batches:
        np.add.at(frequency, counts.indices, np.int32(1))
    shared = np.flatnonzero(frequency >= 2)
    commonest = np.argsort(-frequency[shared], kind="stable")
    hashes = np.sort(shared[commonest[: min(MAX_TERMS, MAX_TEXT_WEIGHTS // classes)]])
    documents = sum(counts.shape[0] for counts in batches)
    rarity = 1 + np.log((1 + documents) / (1 + frequency[hashes]))
    terms = Terms(word_pairs, characters, hashes.astype(np.int32), rarity.astype(np.float32))
    weigher = Weigher(terms)
    for at, counts in enumerate(batches):
        batches[at] = weigher.weighed(counts)
    return terms, vstack(batches, format="csr")


def _linear_svm(x: Any, y: np.ndarray, classes: int) -> Linear:
    """One class against the rest. A class with no rows here scores −1, as "the rest" does."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.svm import LinearSVC

    weights = np.zeros((x.shape[1], classes), np.float32)
    bias = np.full(classes, -1, np.float32)
    present = np.unique(y)
    if len(present) < 2:
        bias[present] = 1
    elif x.shape[1]:
        # The tolerance is LIBLINEAR's own. The scores are only inputs, so a rough fit serves.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            svm = LinearSVC(C=0.5, dual=True, tol=0.1, max_iter=100, random_state=0).fit(x, y)
        signs = np.array([-1, 1]) if len(present) == 2 else 1
        weights[:, present], bias[present] = svm.coef_.T * signs, svm.intercept_ * signs
    kept = slice(1 if classes == 2 else 0, None)
    return Linear(np.ascontiguousarray(weights[:, kept]), bias[kept])


def _beats_chance(scores: np.ndarray, y: np.ndarray, groups: np.ndarray) -> bool:
    """Whether the scores agree with the labels by two standard errors or more.

    Two like rows each shape the other's score, so they count twice. That doubles the variance,
    and would let the search find a little of the chance agreement again in every fold.
    """
    scored = np.arange(scores.shape[1]) + (scores.shape[1] == 1)
    member = y[:, None] == scored
    agreement = ((member - member.mean(axis=0)) * (scores - scores.mean(axis=0))).sum(axis=1)
    by_group = np.bincount(groups, agreement)
    return bool(by_group.sum() > 2 * np.sqrt(2 * np.sum(by_group**2)))


def _cross_fitted(
    column: Column, training: Training, groups: np.ndarray
) -> tuple[TextScorer, np.ndarray]:
    """The scorer for new rows, and the scores of the training rows."""
    texts = np.array(column.words, object)[column.values[training.rows]]
    classes = len(training.classes)
    # Shuffled, so that a table too large to learn from in full is learned from a fair sample.
    order = np.random.default_rng(training.seed).permutation(len(texts))
    terms, x = _vectorised(texts[order].tolist(), classes)
    learned, others = order[: x.shape[0]], order[x.shape[0] :]
    y = training.y[learned]
    scorer = TextScorer(column.name, terms, *_linear_svm(x, y, classes))
    scores = np.empty((len(texts), len(scorer.bias)), np.float32)
    for part in (part for part in _parts(training, groups) if part.scored.any()):
        taught, scored = part.taught_by[learned], part.scored[learned]
        fit = _linear_svm(x[taught], y[taught], classes)
        scores[learned[scored]] = x[scored] @ fit.weights + fit.bias
        rest = others[part.scored[others]]
        scores[rest] = text_inputs(
            TextScorer(column.name, terms, *fit), texts[rest].tolist()
        ).scores
    return scorer, scores


def _fit_text(column: Column, training: Training) -> FittedText:
    def texts(rows: np.ndarray) -> list[str]:
        return [column.words[code] for code in column.values[rows]]

    groups = _groups(column, training)
    scorer, trained = _cross_fitted(column, training, groups)
    words: list[TellingWords] = []
    if _beats_chance(trained, training.y, groups):
        words += telling_words(scorer, texts(training.rows), training.y, training.classes)
    else:
        scorer = replace(scorer, weights=scorer.weights[:, :0], bias=scorer.bias[:0])
        trained = trained[:, :0]
    rows = len(column.values)
    scores, foreign = np.empty((rows, trained.shape[1]), np.float32), np.zeros(rows, bool)
    scores[training.rows] = trained
    rest = np.setdiff1d(np.arange(rows), training.rows)
    scores[rest], _, foreign[rest] = text_inputs(scorer, texts(rest))
    inputs = TextInputs(scores, lengths(column.words)[column.values], foreign)
    return FittedText(column._replace(text=inputs), scorer, words)


def fit_texts(columns: Mapping[str, Column], training: Training) -> list[FittedText]:
    texts = [column for column in columns.values() if column.kind == "text"]
    if texts:
        pa.default_memory_pool().release_unused()
    # One at a time: LIBLINEAR's random numbers are shared between threads.
    return [_fit_text(column, training) for column in texts]
