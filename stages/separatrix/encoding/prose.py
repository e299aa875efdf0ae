"""Whether a column of words is free text, and not categories, names or identifiers."""

import re

import numpy as np

from separatrix.encoding.guess import name_words
from separatrix.encoding.terms import IDEOGRAPH, character_kind
from separatrix.reading.limits import MAX_CATEGORIES

PROSE_NAME = re.compile(
    r"\b(comments?|notes?|remarks?|description|text|reviews?|feedback|messages?|sms|tweets?|body"
    r"|content|subject|title|headline|summary|abstract|question|query|sentence|utterance)\b"
)
PERSONAL_NAME = re.compile(
    r"^(?!.*\b(product|item|job)\b).*"
    r"(\b(names?|surname|fullname|nom|nombre|authors?|address|street)$|姓名|氏名|名前|이름|住所|地址)"
)
FEW_ANSWERS = 30
SAMPLED = 300
START = 300  # characters of each value
FIRST_CJK = "\u2e80"  # the scripts without blanks that come before it, as Thai does, are alphabets


def _are_set_answers(different: int, rows: int) -> bool:
    repeats = rows / max(different, 1)
    listed = different <= MAX_CATEGORIES and repeats > (2 if different <= FEW_ANSWERS else 10)
    return listed or different < 5


def _are_numbered_copies(values: list[str]) -> bool:
    """One sentence with a changing number is an identifier."""
    frames = {re.subn(r"\d+", "", value) for value in values}
    return len(frames) == 1 and frames.pop()[1] <= 3


def _length(value: str) -> float:
    """In words. Those with digits and the like count half, since identifiers are made of them."""
    spaced = sum(0.5 if re.search(r"[\d@/_]", piece) else 1 for piece in value.split())
    unspaced = [c for c in value if character_kind(c) == IDEOGRAPH]
    return max(spaced, sum(0.2 if c < FIRST_CJK else 0.5 for c in unspaced))


def _capitalised_share(values: list[str]) -> float:
    """Of the words after the first: nearly all in a name or an address."""
    initials = [letter for value in values for letter in re.findall(r"\s\W?([^\W\d_])", value)]
    return float(np.mean([letter.isupper() for letter in initials])) if initials else 0.0


def is_prose(name: str, values: list[str], rows: int) -> bool:
    """`values` are the different ones in `rows` training rows, without the missing ones."""
    heading, sampled = name_words(name), values[:: len(values) // SAMPLED + 1]
    if _are_set_answers(len(values), rows) or PERSONAL_NAME.search(heading):
        return False
    if _are_numbered_copies(sampled):
        return False
    starts = [value[:START] for value in sampled]
    length = float(np.mean(list(map(_length, starts))))
    if PROSE_NAME.search(heading):
        return length >= 1.5
    if _capitalised_share(starts) > 0.7:
        return length >= 7
    # Without letter case to tell them by, names are told only by being short.
    cased = any(start.lower() != start.upper() for start in starts)
    return length >= (3.6 if cased else 4.5)
