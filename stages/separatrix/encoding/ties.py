"""What ties a table's rows to each other: being copies, an identifier, or `split.group`."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from separatrix.encoding import groups, hashing
from separatrix.encoding.columns import Column, as_words
from separatrix.encoding.selection import Candidate
from separatrix.reading.table import Table
from separatrix.records.features import Feature, spans
from separatrix.records.notes import Reason

NAMING: tuple[Reason, ...] = ("identifier", "identifier or text")


class Ties(NamedTuple):
    """Each array has an entry for each labelled row."""

    groups: np.ndarray
    hashes: np.ndarray  # of the row; or of the identifier that it has, which outlasts added rows
    columns: list[str]  # whose values tie rows together
    copied_rows: int


def _cells(columns: Sequence[Column], rows: np.ndarray) -> list[hashing.Cells]:
    return [partial(hashing.of_column, column, rows) for column in columns]


def _by_identifier(column: Column, rows: np.ndarray) -> np.ndarray:
    return groups.by_value(column.values[rows], groups.known(column, rows))


def _by_name(
    column: Column, linked: np.ndarray, rows: np.ndarray, hashes: np.ndarray
) -> np.ndarray:
    """The identifier's hash; but the row's own where the cell is blank or a stand-in for many."""
    own = hashing.of_column(column, rows)
    _, value, sizes = np.unique(own, return_inverse=True, return_counts=True)
    return np.where(sizes[value] == np.bincount(linked)[linked], own, hashes)


def find_ties(
    candidates: Sequence[Candidate],
    unfit: Mapping[str, Reason],
    given: Column | None,
    rows: np.ndarray,
) -> Ties:
    """`given` is the column of `split.group`, which takes the place of any identifier."""
    fit = [each for each in candidates if each.column.name not in unfit]
    used = [each.column for each in fit if not each.ruled_out]
    hashes = hashing.of_rows(_cells([each.column for each in fit], rows), len(rows))
    used_hashes = (
        hashes if len(used) == len(fit) else hashing.of_rows(_cells(used, rows), len(rows))
    )
    prose = any(column.kind == "text" for column in used)
    copies = groups.copies(used_hashes, _cells(used, rows), prose)

    if given:
        links = [(given, groups.numbered(given.values[rows], groups.known(given, rows)))]
    else:
        naming = [each.column for each in candidates if unfit.get(each.column.name) in NAMING]
        links = [(column, _by_identifier(column, rows)) for column in naming]
        links = [link for link in links if groups.rows_in_company(link[1])]
        links.sort(key=lambda link: -groups.rows_in_company(link[1]))
    together, columns = np.arange(len(rows)), []
    for column, linked in links:
        together, succeeded = groups.joined(together, linked)
        if succeeded:
            columns.append(column.name)
    if links:
        hashes = _by_name(*links[0], rows, hashes)
    together, succeeded = groups.joined(together, copies)
    return Ties(together, hashes, columns, groups.rows_in_company(copies) if succeeded else 0)


def copies_among(x: np.ndarray, features: Sequence[Feature]) -> np.ndarray:
    """The grouping of encoded rows by being copies."""

    def cells(feature: Feature, span: slice) -> np.ndarray:
        return hashing.of_numbers(feature.decode(x[:, span]).astype(float))

    columns = [partial(cells, *pair) for pair in zip(features, spans(features), strict=True)]
    prose = any(feature.kind == "text" for feature in features)
    return groups.copies(hashing.of_rows(columns, len(x)), columns, prose)


def groups_in(
    table: Table, columns: Sequence[str], rows: np.ndarray, copies: np.ndarray
) -> np.ndarray:
    """For another file's `rows`, by those of the training table's tying `columns` that it has."""
    together = np.arange(len(rows))
    for name in (name for name in columns if name in table.columns):
        linked = _by_identifier(as_words(name, "category", table.columns[name]), rows)
        together = groups.joined(together, linked).groups
    return groups.joined(together, copies).groups
