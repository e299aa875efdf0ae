"""The report on costs, and on where a threshold between two classes could lie."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from separatrix.core.errors import quoted
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import ClassFindings
from separatrix.records.summary import ClassSummary
from separatrix.render.document import Block, Heading, Paragraph, Pictures
from separatrix.render.wording import scored_on

PICTURES = {
    "precision_recall": "Precision against recall, as the threshold falls",
    "gains": "The share caught against the share of rows acted on",
    "cost": "The cost of errors at each threshold",
}


class Tradeoff(NamedTuple):
    """For the watched class, at each threshold from the highest to the lowest."""

    threshold: np.ndarray
    flagged: np.ndarray
    caught: np.ndarray

    @classmethod
    def of(cls, findings: ClassFindings) -> "Tradeoff":
        return cls(*np.array(findings.cuts).T)

    def cost(self, miss: float, false_alarm: float) -> np.ndarray:
        missed, false = self.caught[-1] - self.caught, self.flagged - self.caught
        return np.asarray(miss * missed + false_alarm * false)


def amount(cost: float) -> str:
    return f"{cost:,.0f}" if cost >= 100 else f"{cost:.3g}"


def cost_answer(summary: ClassSummary) -> Iterator[Paragraph]:
    findings, costs = summary.findings, summary.findings.costs
    if costs is None:
        return
    lead = findings.verdict.lead
    totals = {MODELS[name].phrase: sheet.cost(costs) for name, sheet in findings.scores.items()}
    if findings.tree_scores:
        totals["boosted trees"] = findings.tree_scores.cost(costs)
    own = totals.pop(MODELS[lead].phrase)
    at_stake = np.sum(findings.scores[lead].confusion, axis=1) * np.array(costs)
    constant = at_stake.sum() - at_stake
    others = ", ".join(f"{phrase} {amount(total)}" for phrase, total in totals.items())
    blanket = "; ".join(
        f"saying {quoted(summary.classes[c])} to everyone costs {amount(constant[c])}"
        for c in np.argsort(constant, kind="stable")[:3].tolist()
    )
    text = (
        f"On the {scored_on(summary.table)}, the errors of {MODELS[lead].phrase} cost {amount(own)} "
        f"({others}). Without a model, {blanket}."
    )
    yield Paragraph(text, "What do its errors cost?")


def threshold_section(summary: ClassSummary) -> Iterator[Block]:
    findings = summary.findings
    if findings.watched is None or not findings.cuts:
        return
    tradeoff, name = Tradeoff.of(findings), quoted(summary.classes[findings.watched])
    rows, total = tradeoff.flagged[-1], tradeoff.caught[-1]
    top = np.interp(rows / 10, [0, *tradeoff.flagged], [0, *tradeoff.caught]) / total
    yield Heading("Whom to act on")
    yield Paragraph(
        f"Rank the {scored_on(summary.table)} by the probability of {name} that "
        f"{MODELS[findings.verdict.lead].phrase} gives them: the top tenth holds {top:.0%} of the "
        f"{total:,.0f} that are. A lower threshold catches more of them (recall), but a smaller share "
        "of its alarms are right (precision). The ring marks the threshold in use."
        + (
            ""
            if findings.costs
            else " Set decision.costs to have it placed where errors cost least."
        )
    )
    yield Pictures({key: text for key, text in PICTURES.items() if key in summary.figures})
