"""64-bit hashes of cells and rows: by value, so that they outlast a file's spelling and order."""

import hashlib
from collections.abc import Callable, Sequence

import numpy as np

from separatrix.core.threads import cores, in_threads
from separatrix.encoding.columns import Column
from separatrix.reading.spellings import loosely

# Makes one column's hashes. A large table's are not all held at once.
Cells = Callable[[], np.ndarray]


def mixed(bits: np.ndarray, salt: int = 0) -> np.ndarray:
    """SplitMix64's finaliser: every bit of the result depends on every bit given."""
    bits = bits + np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(shift)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))


def of_words(words: Sequence[str]) -> np.ndarray:
    forms = (word.encode() for word in words)
    return np.frombuffer(b"".join(hashlib.blake2b(f, digest_size=8).digest() for f in forms), "<u8")


def of_numbers(values: np.ndarray) -> np.ndarray:
    """To about twelve digits, since 12.3% and 0.123 can differ in the last."""
    # Adding zero turns −0.0 into 0.0.
    bits = (np.where(np.isnan(values), np.inf, values) + 0.0).view(np.uint64)
    return (bits + np.uint64(1 << 9)) >> np.uint64(10)


def of_column(column: Column, rows: np.ndarray) -> np.ndarray:
    if column.words:
        words = column.words if column.kind == "text" else list(map(loosely, column.words))
        return np.asarray(of_words(words)[column.values[rows]])
    return of_numbers(column.values[rows])


def of_rows(columns: Sequence[Cells], rows: int) -> np.ndarray:
    def add_up(places: range) -> np.ndarray:
        total = np.zeros(rows, np.uint64)
        for place in places:
            total += mixed(columns[place](), place)
        return total

    shares = [range(first, len(columns), cores()) for first in range(cores())]
    return np.asarray(np.sum(in_threads(add_up, shares), axis=0))
