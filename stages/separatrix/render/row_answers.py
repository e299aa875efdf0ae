"""The drawn rows' labels and the models' answers for them, as the page words them."""

from typing import NamedTuple

import numpy as np

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ClassFindings, NumberFindings, range_of
from separatrix.render.amounts import amount_of, range_names
from separatrix.render.results import Results


class Misses(NamedTuple):
    """The leading model's wrong rows."""

    places: list[int]  # among the drawn rows, in the order to list them
    remarks: list[str]
    total: int  # drawn or not
    title: str
    order: str
    remark_header: str


class Answers(NamedTuple):
    """Labels and predictions are places among `texts`, so that each text is stored once."""

    texts: list[str]
    y: list[int]
    predicted: dict[str, list[int]]
    wrong_word: str
    misses: Misses


def _percent(probability: float) -> str:
    """Never rounded up to certainty."""
    return "over 99%" if probability > 0.99 else f"{probability:.0%}"


def class_answers(results: Results[ClassFindings]) -> Answers:
    rows, lead = results.rows, results.lead
    probability = rows.probability[lead]
    places = sorted(np.flatnonzero(rows.wrong(lead)).tolist(), key=lambda i: -probability[i])
    confusion = np.array(results.findings.scores[lead].confusion)
    misses = Misses(
        places,
        remarks=[_percent(probability[i]) for i in places],
        total=int(confusion.sum() - confusion.trace()),
        title=f"Rows that {MODELS[lead].phrase} gets wrong",
        order="the surest first",
        remark_header="Its probability",
    )
    predicted = {name: each.tolist() for name, each in rows.predicted.items()}
    return Answers(results.table.classes, rows.y.tolist(), predicted, "wrong", misses)


def _true_values(results: Results[NumberFindings]) -> list[str]:
    """The page goes into git, so by default it says no more of a label than its colour does."""
    findings, y = results.findings, results.rows.y
    if results.settings.row_values:
        return [amount_of(value, findings.deviation) for value in y]
    names = range_names(findings.edges)
    return [names[place] for place in range_of(y, findings.edges)]


def number_answers(results: Results[NumberFindings]) -> Answers:
    rows, lead, deviation = results.rows, results.lead, results.findings.deviation
    errors, sheet = rows.predicted[lead] - rows.y, results.findings.scores[lead]
    places = sorted(np.flatnonzero(rows.wrong(lead)).tolist(), key=lambda i: -abs(errors[i]))
    misses = Misses(
        places,
        remarks=["too high" if errors[i] > 0 else "too low" for i in places],
        total=round(np.sum(sheet.confusion) * (1 - (sheet.coverage or 0))),
        title=f"Rows outside the range that {MODELS[lead].phrase} gives",
        order="the furthest off first",
        remark_header="Which is",
    )
    worded = [_true_values(results)]
    worded += ([amount_of(v, deviation) for v in each] for each in rows.predicted.values())
    texts, codes = np.unique(worded, return_inverse=True)
    y, *predicted = codes.reshape(len(worded), -1).tolist()
    by_model = dict(zip(rows.predicted, predicted, strict=True))
    return Answers(texts.tolist(), y, by_model, "outside its range", misses)
