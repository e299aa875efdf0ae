"""Every option of `params.yaml`: its default, what it allows, and what it means.

This module imports nothing heavy, so that a bad setting is reported at once.
"""

import json
import math
from collections.abc import Callable
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML, YAMLError

from separatrix.core.errors import InputError

MODELS = ("perceptron", "mlp", "svm")
NO_TEST_FILE = "data/raw/.no-test-file"  # a DVC dependency cannot be optional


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
    return Rule(
        allowed,
        lambda v: (
            isinstance(v, list | tuple) and low <= len(v) <= high and all(map(rule.accepts, v))
        ),
        lambda values: [rule.tidy(value) for value in values],
    )


def searched(rule: Rule) -> Rule:
    return rule | list_of(rule, "a list of these")


NULL = Rule("null", lambda value: value is None)
AUTO = one_of("auto")
FLAG = Rule("true or false", lambda value: isinstance(value, bool))
PATH = Rule("a file's path", lambda value: isinstance(value, str) and value != "")
POSITIVE = number("a number above 0", lambda value: value > 0)
NOT_NEGATIVE = number("a number from 0 up", lambda value: value >= 0)
SHARE = number("a number from 0 to under 1", lambda value: 0 <= value < 1)
COLUMN = Rule("a column's name", lambda v: isinstance(v, str)) | whole(0)._replace(
    allowed="its 0-based position"
)
COLUMNS = list_of(COLUMN, "a list of column names or positions", low=0)
WIDTH = whole(1, 10_000)
WIDTHS = list_of(WIDTH, "a list of layer widths from 1 to 10000")


class Option(NamedTuple):
    default: Any
    rule: Rule
    meaning: str


OPTIONS: dict[str, Option] = {
    "seed": Option(1, whole(0), "decides the split, the folds and the starting weights"),
    "precision": Option("auto", one_of("auto", "float32", "float64"), "auto: float32, but float64 for the textbook solvers"),
    "data.path": Option("data/raw/circles.txt", PATH, "the table: delimited text, xlsx, Parquet, ARFF or LIBSVM"),
    "data.label": Option(None, COLUMN | NULL, "column name or 0-based position; null looks for label, class, target or y"),
    "data.test": Option(NO_TEST_FILE, PATH, "a separate test table; the placeholder means: split data.path"),
    "data.columns": Option(None, COLUMNS | NULL, "use only these columns; null uses all"),
    "data.drop": Option([], COLUMNS, "leave these columns out"),
    "data.keep": Option([], COLUMNS, "use these even if they look like identifiers, free text or the label"),
    "data.scale": Option("robust", one_of("robust", "standard", "minmax", "none"), "robust, standard, minmax (to -1..1) or none"),
    "data.header": Option("auto", AUTO | FLAG, "whether the first row holds names: auto, true or false"),
    "data.decimal": Option("auto", one_of("auto", "point", "comma"), "the decimal mark: auto, point or comma"),
    "data.day_first": Option("auto", AUTO | FLAG, "whether 01/02/2024 is in February: auto, true or false"),
    "split.test_fraction": Option(0.2, SHARE, "share of rows held out; 0 scores on the training rows"),
    "split.group": Option(None, COLUMN | NULL, "rows that share this column's value stay on one side"),
    "split.time": Option(None, COLUMN | NULL, "test on the latest rows by this column"),
    "search.folds": Option(5, whole(2, 20), "cross-validation folds, shared by the three models"),
    "search.repeats": Option("auto", whole(1, 10) | AUTO, "passes of cross-validation; auto: 2 up to 1,000 rows, else 1"),
    "search.metric": Option("auto", one_of("auto", "accuracy", "balanced_accuracy"), "accuracy or balanced_accuracy; auto: balanced if one class has 85% of rows"),
    "search.class_weight": Option("auto", one_of("auto", "none", "balanced"), "none or balanced; auto follows the metric"),
    "search.max_rows": Option(30_000, whole(100), "larger tables are searched on samples, then refitted whole"),
    "perceptron.solver": Option("lbfgs", one_of("lbfgs", "textbook"), "lbfgs, or textbook gradient descent"),
    "perceptron.C": Option("auto", searched(POSITIVE) | AUTO, "weight of the loss against the L2 penalty; higher fits closer"),
    "perceptron.degree": Option(1, searched(whole(1, 2)), "2 adds squares and products of the columns"),
    "perceptron.tol": Option(1e-5, POSITIVE, "stop when no entry of the gradient is larger"),
    "perceptron.max_steps": Option(1000, whole(1), "step limit"),
    "perceptron.textbook_rate": Option(0.1, POSITIVE, "textbook solver: learning rate"),
    "perceptron.textbook_steps": Option(10_000, whole(1), "textbook solver: steps"),
    "mlp.solver": Option("adam", one_of("adam", "textbook"), "adam, or textbook gradient descent"),
    "mlp.hidden": Option([[100], [64, 64]], WIDTH | searched(WIDTHS), "layer widths, as in [64, 64]; a list of such lists is searched"),
    "mlp.activation": Option("relu", searched(one_of("relu", "tanh", "sigmoid")), "relu, tanh or sigmoid"),
    "mlp.weight_decay": Option("auto", searched(NOT_NEGATIVE) | AUTO, "L2 penalty against the summed loss; higher is smoother"),
    "mlp.rate": Option(0.01, searched(POSITIVE), "starting learning rate"),
    "mlp.batch": Option("auto", whole(1) | AUTO, "rows in a step; auto: 64, 200 or 512 by table size"),
    "mlp.tol": Option(0.01, POSITIVE, "the relative fall in loss that counts as progress"),
    "mlp.max_steps": Option(30_000, whole(1), "step limit"),
    "mlp.epochs": Option(None, whole(1) | NULL, "run exactly this many epochs at one rate; null uses the stopping rule"),
    "mlp.textbook_hidden": Option(10, WIDTH, "textbook solver: sigmoid units"),
    "mlp.textbook_rate": Option(0.3, POSITIVE, "textbook solver: learning rate"),
    "mlp.textbook_steps": Option(100_000, whole(1), "textbook solver: steps"),
    "svm.solver": Option("exact", one_of("exact", "textbook"), "exact, or textbook stochastic descent (linear)"),
    "svm.kernel": Option(["linear", "rbf"], searched(one_of("linear", "rbf", "poly")), "linear, rbf or poly"),
    "svm.C": Option("auto", searched(POSITIVE) | AUTO, "cost of a margin violation; higher fits closer"),
    "svm.gamma": Option("auto", searched(POSITIVE) | AUTO, "rbf and poly; higher bends more"),
    "svm.degree": Option(3, searched(whole(1, 20)), "poly: (gamma x.z + coef0)^degree"),
    "svm.coef0": Option(1.0, searched(NOT_NEGATIVE), "poly: the constant term"),
    "svm.tol": Option(1e-3, POSITIVE, "the largest violation of optimality allowed"),
    "svm.max_steps": Option(None, whole(1) | NULL, "step limit for each pair of classes; null sets it by table size"),
    "svm.max_exact_rows": Option(100_000, whole(100) | NULL, "above this, kernels are approximated at low rank; null never does"),
    "svm.textbook_rate": Option(1.0, POSITIVE, "textbook solver: learning rate"),
    "svm.textbook_epochs": Option(99_999, whole(1, 10**7), "textbook solver: epochs"),
    "verdict.margin": Option(0.01, SHARE, "the smallest gain in score that is worth a more complex model"),
    "boundary.resolution": Option(201, whole(21, 1001), "pixels along each side of a map"),
    "boundary.padding": Option(0.08, NOT_NEGATIVE, "space around the rows, as a share of each range"),
    "boundary.surface": Option("auto", one_of("auto", "plane", "learned"), "for three or more columns: auto, plane or learned"),
    "boundary.slice": Option(None, list_of(Rule("", lambda v: isinstance(v, str)), "a list of two column names", 2, 2) | NULL, "two column names to slice through; null takes the most important"),
    "report.title": Option(None, Rule("text", lambda v: isinstance(v, str)) | NULL, "null names the table and its label"),
    "report.max_points": Option(1000, whole(10, 3000), "rows drawn on a map; larger tables are sampled"),
}  # fmt: skip
SECTIONS = tuple(dict.fromkeys(key.split(".")[0] for key in OPTIONS if "." in key))


def checked(key: str, value: Any) -> Any:
    rule = OPTIONS[key].rule
    if not rule.accepts(value):
        raise InputError(
            f"{key} is {'null' if value is None else repr(value)}; allowed: {rule.allowed}."
        )
    return rule.tidy(value)


def validate(given: Any) -> dict[str, Any]:
    """Check every key and value, and fill in the defaults of those left out."""
    if not isinstance(given, dict):
        raise InputError(f"found {given!r}; expected the sections {', '.join(SECTIONS)}.")
    flat: dict[str, Any] = {}
    for name, value in given.items():
        if name in SECTIONS and not isinstance(value, dict):
            raise InputError(f"{name} is {value!r}; allowed: a section of settings.")
        if name not in SECTIONS and (name not in OPTIONS or "." in name):
            known = [key for key in OPTIONS if "." not in key] + list(SECTIONS)
            raise InputError(f"unknown key {name} (set to {value!r}); allowed: {', '.join(known)}.")
        flat |= {f"{name}.{k}": v for k, v in value.items()} if name in SECTIONS else {name: value}
    for key in (key for key in flat if key not in OPTIONS):
        prefix = key.split(".")[0] + "."
        known = [name.removeprefix(prefix) for name in OPTIONS if name.startswith(prefix)]
        raise InputError(f"unknown key {key} (set to {flat[key]!r}); allowed: {', '.join(known)}.")

    params: dict[str, Any] = {section: {} for section in SECTIONS}
    for key, option in OPTIONS.items():
        section, _, name = key.rpartition(".")
        (params[section] if section else params)[name] = checked(key, flat.get(key, option.default))
    if params["split"]["group"] is not None and params["split"]["time"] is not None:
        raise InputError("split.group and split.time are both set; allowed: one of them.")
    return params


def read_yaml(path: Path) -> Any:
    """YAML 1.2, as DVC reads it."""
    try:
        return YAML(typ="safe").load(path)
    except YAMLError as error:
        raise InputError(f"{path.name} is not valid YAML: {' '.join(str(error).split())}") from None


def load_params(path: Path) -> dict[str, Any]:
    given = read_yaml(path)
    try:
        return validate(given)
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def params_text(chosen: dict[str, Any]) -> str:
    """A `params.yaml` that lists every option, at its default unless `chosen` has it."""
    lines = [
        "# In a model's section one value fixes a setting, a list is searched by cross-validation,",
        "# and auto searches a default list that widens when its best value lies at an end.",
    ]
    last = ""
    for key, option in OPTIONS.items():
        section, _, name = key.rpartition(".")
        lines += ["", f"{section}:"] * (section != last)
        # JSON is YAML. Only the defaults are known to be safe without their quotes.
        text = json.dumps(chosen.get(key, option.default), ensure_ascii=False)
        entry = (
            "  " * bool(section) + f"{name}: " + (text if key in chosen else text.replace('"', ""))
        )
        lines.append(f"{entry:<27}  # {option.meaning}")
        last = section
    return "\n".join(lines) + "\n"
