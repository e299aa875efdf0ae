"""Columns that say who or what a row is about, and so nothing about a new one."""

import re
from collections.abc import Sequence

import numpy as np

from separatrix.encoding.columns import ID_NAME, NUMBERED_THING, Column, neighbour_agreement
from separatrix.encoding.groups import known
from separatrix.encoding.guess import name_words

PERSON = (
    "customer|cust|client|patient|subject|participant|respondent|user|member|person|employee|emp"
    "|student|account|acct|household|speaker|visitor|player|session|device"
)
NUMBER_WORD = "id|no|nr|num|number|code|key|ref|uuid|guid"
PERSON_NAME = re.compile(rf"({PERSON})( ?name)?|(.* )?({PERSON}) ?({NUMBER_WORD})")
NUMBER_NAME = re.compile(rf".*(num|number|key|ref|code)|(.* )?({NUMBER_WORD})")
MACHINE_MADE = re.compile(r"\S+@\S+\.\w+|[\da-fA-F-]{16,}")
SERIAL = re.compile(r"[^\W\d]+[-_#]?(\d{3,})")
FEW_VALUES = 20  # up to this many are a category, unless the name says that they are people
PEOPLE_FROM = 10
LOOKED_AT = 1000  # values


def _handed_out(words: Sequence[str]) -> bool:
    """Whether the values are addresses, hashes, or a run of serial codes such as C001, C002."""
    if all(map(MACHINE_MADE.fullmatch, words[:LOOKED_AT])):
        return True
    matches = [SERIAL.fullmatch(word) for word in words]
    serials = [float(match[1]) for match in matches if match]
    return len(serials) == len(words) and max(serials) - min(serials) < 1.2 * len(serials)


def _fixes_the_rest(codes: np.ndarray, measurements: Sequence[np.ndarray]) -> bool:
    """Whether rows that share a code are nearly equal in most of the table's numbers."""
    sizes, fixed = np.bincount(codes), []
    for values in measurements:
        means = np.bincount(codes, values) / sizes
        within = np.sum((values - means[codes]) ** 2) / max(len(codes) - len(sizes), 1)
        fixed.append(within < 0.2 * values.var())
    return sum(fixed) >= max(2, len(fixed) / 2)


def _long_serial(name: str, values: np.ndarray, y: np.ndarray) -> bool:
    """Numbers of one length, too long for a count, under a fitting name or telling nothing."""
    digits = np.floor(np.log10(np.abs(values) + 0.5)) + 1
    usual = np.median(digits)
    if usual < 6 or np.mean(digits == usual) < 0.9:
        return False
    if NUMBER_NAME.fullmatch(name) or NUMBERED_THING.fullmatch(name):
        return True
    return bool(usual >= 9 and neighbour_agreement(values, y) < 0.2)


def is_identifier(
    column: Column, others: Sequence[Column], rows: np.ndarray, y: np.ndarray
) -> bool:
    """For what `reason_to_leave_out` lets pass: identifiers that repeat, and long numbers.

    `others` are some of the table's number columns, and `y` is for `rows`.
    """
    if column.kind not in ("number", "category") or (column.values[rows[:1000]] % 1 > 0).any():
        return False
    present = known(column, rows)
    rows, y = rows[present], y[present]
    distinct, codes = np.unique(column.values[rows], return_inverse=True)
    name = name_words(column.name)
    if PERSON_NAME.fullmatch(name):
        return len(distinct) >= PEOPLE_FROM
    if len(distinct) <= FEW_VALUES:
        return False
    rows_each = len(rows) / len(distinct)
    if column.kind == "number" and rows_each < 1.05:
        return _long_serial(name, column.values[rows], y)
    measurements = [np.nan_to_num(other.values[rows]) for other in others if other is not column]
    if ID_NAME.search(column.name) and not name.endswith(" number"):
        return rows_each <= 10 or _fixes_the_rest(codes, measurements)
    if column.kind == "number" or rows_each > 20:
        return False
    return _handed_out([column.words[code] for code in distinct]) or _fixes_the_rest(
        codes, measurements
    )
