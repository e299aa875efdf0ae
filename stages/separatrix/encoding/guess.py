"""What a column holds, where neither its file nor the settings say. Judged on a sample of it."""

import re
from typing import Any

import numpy as np
import pyarrow.compute as pc

from separatrix.reading import cells
from separatrix.reading.dates import moments
from separatrix.reading.limits import MAX_CATEGORIES
from separatrix.reading.numbers import Quantities, is_plain, quantities
from separatrix.reading.spellings import is_missing

CODE_NAME = re.compile(
    r"\b(zip|zipcode|post ?code|postal|plz|postleitzahl|cep|pincode|fips|icd\d*|sku|naics|mcc|code)\b"
)
DATE_NAME = re.compile(
    r"\b(date|datetime|datum|fecha|dob|born|birthday|birthdate|timestamp|when|created|joined)\b"
    r"|\b(at|on)$|^day$"
)
LETTERED_CODE = re.compile(r"[A-Z]{1,3}\d[\d.]*[A-Z]?|\d[\d.]*[A-Z]")
PLAIN_NUMBER = r"^[-+]?\d*[.,]?\d*([eE][-+]?\d+)?$"
THREE_DIGITS = r"\d\D*\d\D*\d"
COUNT = r"^\d+([.,]\d+)?$"


def name_words(name: str) -> str:
    """`zipCode` and `ZIP_CODE` as `zip code`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()


def _present(column: Any) -> Any:
    texts = cells.text(column)
    return texts.filter(~cells.missing(texts))


def _are_day_counts(texts: Any) -> np.ndarray:
    """Spreadsheet serial numbers from 1954 to 2064, dates written as 20240131, and Unix times."""
    return cells.matching(
        texts, r"^([2-5]\d{4}([.,]\d+)?|(19|20)\d\d[01]\d[0-3]\d|1\d{9}(\d{3})?)$"
    )


def holds_dates(name: str, seen: Any) -> bool:
    if cells.is_dated(seen):
        return True
    named = bool(DATE_NAME.search(name_words(name)))
    if not (named if is_plain(seen) else cells.is_written(seen)):
        return False
    texts = _present(cells.sample(seen, 200))
    if not len(texts):
        return False
    counts = cells.matching(texts, COUNT)
    if counts.all():
        return named and bool(_are_day_counts(texts).all())
    if not (cells.matching(texts, THREE_DIGITS) & ~cells.matching(texts, PLAIN_NUMBER)).any():
        return False  # spares most columns the parsing
    # A spreadsheet turns some dates into serial numbers, and leaves others as text.
    dated = ~np.isnan(moments(texts, day_first=True, middle_year=2000).days)
    others = pc.unique(texts.filter(~dated))
    mostly = dated.mean() > 0.8 or (len(others) <= 2 and len(pc.unique(texts)) > 12)
    return bool(mostly and (dated & ~counts).mean() > 0.05)


def holds_codes(name: str, seen: Any) -> bool:
    """Whether digits stand for names, as postcodes do, and not for quantities."""
    named = bool(CODE_NAME.search(name_words(name)))
    if not (cells.is_written(seen) or (named and cells.is_numeric(seen))):
        return False
    if not named and not cells.matching(cells.text(seen), r"^0\d\d|^\d{5}$").any():
        return False
    texts = _present(seen)
    different = pc.unique(texts)
    if not len(different) or not cells.matching(different, r"^\d{3,}([.-]\d+)?$").all():
        return False
    lengths = [len(re.split("[.-]", code)[0]) for code in different.to_pylist()]
    if named:
        return bool(np.ptp(lengths) <= 1)
    values = np.nan_to_num(quantities(different, "point").values)
    repeats, spacing = len(texts) / len(values), np.ptp(values) / len(values)
    if cells.matching(different, "^0").any():
        # Quantities that are padded with zeros seldom repeat, or else fill their range.
        return bool(repeats >= 2 and (len(values) <= 30 or spacing > 2))
    # A few five-digit numbers again and again are postcodes, unless they are round, as prices are.
    round_share = np.isin(values % 10, (0, 5, 9)).mean()
    listed = 8 <= len(values) <= MAX_CATEGORIES and repeats >= 5
    return bool(listed and set(lengths) == {5} and spacing > 20 and round_share < 0.7)


def may_hold_numbers(seen: Any) -> bool:
    if is_plain(seen) or not cells.is_written(seen):
        return not cells.is_categorical(seen)
    different = pc.unique(_present(seen))
    if len(different) and not cells.matching(different, r"[\d０-９]").any():
        return False
    # A few codes may look like numbers by chance, as 12e45678 does among hashes.
    read = np.isfinite(quantities(different, "point").values)
    return bool(read.sum() >= 0.3 * len(different))


def holds_numbers(column: Any, found: Quantities, train: np.ndarray) -> bool:
    """For a column in which not every cell is plainly a number; `found` is how it reads."""
    if not found.stray.any() and not found.doubtful.any():
        return True
    values, doubtful = found.values[train], found.doubtful[train]
    present = values[~np.isnan(values)]
    # "0, 1, 2, 3+" is a set of categories; measurements with "unknown" among them are numbers.
    many = len(np.unique(present)) > 12 or bool((values[~doubtful] % 1 > 0).any())
    strays = train[found.stray[train] | (doubtful & (not many))]
    if not len(strays):
        return True
    words = [word for word in cells.coded(column.take(strays))[1] if not is_missing(word)]
    coded = len(strays) > 1 and all(map(LETTERED_CODE.fullmatch, words))
    if coded and 2 * len(np.unique(present)) <= len(present):
        return False  # as V57.89 shows of the diagnoses 401.9 and 428.0
    return (many and len(words) <= 2) or len(strays) <= (0.1 if many else 0.02) * len(present)
