"""What values an option allows, as a test and in words."""

import math
from collections.abc import Callable
from numbers import Real
from typing import Any, NamedTuple


class Rule(NamedTuple):
    allowed: str
    accepts: Callable[[Any], bool]
    tidy: Callable[[Any], Any] = lambda value: value

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(
            f"{self.allowed} or {other.allowed}",
            lambda value: self.accepts(value) or other.accepts(value),
            lambda value: (self if self.accepts(value) else other).tidy(value),
        )


def number(allowed: str, test: Callable[[Any], bool], kind: type = float) -> Rule:
    def accepts(value: Any) -> bool:
        real = isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value)
        return real and test(value)

    return Rule(allowed, accepts, kind)


def whole(low: int, high: int = 2**31 - 1) -> Rule:
    # `dvc exp run -S` turns 1e3 into 1000.0, so whole floats count.
    span = f"from {low}" + (f" to {high}" if high < 2**31 - 1 else " up")
    return number(f"a whole number {span}", lambda v: v == int(v) and low <= v <= high, int)


def one_of(*words: str) -> Rule:
    return Rule(" or ".join(words), lambda value: isinstance(value, str) and value in words)


def list_of(rule: Rule, allowed: str, low: int = 1, high: int = 10**6) -> Rule:
    def accepts(values: Any) -> bool:
        listed = isinstance(values, list | tuple) and low <= len(values) <= high
        return listed and all(map(rule.accepts, values))

    return Rule(allowed, accepts, lambda values: [rule.tidy(value) for value in values])


def searched(rule: Rule) -> Rule:
    return rule | list_of(rule, "a list of these")


NULL = Rule("null", lambda value: value is None)
AUTO = one_of("auto")
FLAG = Rule("true or false", lambda value: isinstance(value, bool))
PATH = Rule("a file's path", lambda value: isinstance(value, str) and value != "")
POSITIVE = number("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = number("a number from 0 up", lambda value: value >= 0)
SHARE = number("a number from 0 to under 1", lambda value: 0 <= value < 1)
TEXT = Rule("text", lambda value: isinstance(value, str))
COLUMN = TEXT._replace(allowed="a column's name") | whole(0)._replace(
    allowed="its 0-based position"
)
COLUMNS = list_of(COLUMN, "a list of column names or positions", low=0)
