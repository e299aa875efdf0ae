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


def _words(value: str) -> list[str]:
    """Those of letters. In a script without blanks, two characters count as a word."""
    pieces = [piece for piece in value.split() if not re.search(r"[\d@/_]", piece)]
    words = [piece for piece in pieces if any(map(str.isalpha, piece))]
    unspaced = sum(character_kind(c) == IDEOGRAPH for c in value if c.isalpha())
    return words if unspaced < 2 * len(words) + 2 else ["字"] * (unspaced // 2)


def _capitalised_share(sentences: list[list[str]]) -> float:
    """Of the words after the first: nearly all in a name or an address."""
    initials = [next(filter(str.isalpha, word)) for words in sentences for word in words[1:]]
    return float(np.mean([initial.isupper() for initial in initials])) if initials else 0.0


def is_prose(name: str, values: list[str], rows: int) -> bool:
    """`values` are the different ones in `rows` training rows, without the missing ones."""
    repeats = rows / max(len(values), 1)
    listed = len(values) <= MAX_CATEGORIES and repeats > (2 if len(values) <= FEW_ANSWERS else 10)
    if listed or len(values) < 5:
        return False  # set answers, however long, are categories
    sentences = [_words(value[:START]) for value in values[:: len(values) // SAMPLED + 1]]
    if len({re.sub(r"\d+", "", value) for value in values[:SAMPLED]}) == 1:
        return False  # one sentence with a changing number is an identifier
    length = np.mean([len(words) for words in sentences])
    heading = name_words(name)
    if PERSONAL_NAME.search(heading):
        return False
    if PROSE_NAME.search(heading):
        return bool(length >= 1.5)
    if _capitalised_share(sentences) > 0.7:
        return bool(length >= 7)
    cased = any(word.lower() != word.upper() for words in sentences for word in words)
    # Without letter case to tell them by, names are told only by being short.
    return bool(length >= (3.5 if cased else 4.5))
