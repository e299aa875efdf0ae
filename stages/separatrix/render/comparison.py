"""The evidence behind the verdict: the cross-validated scores, and the gaps between them."""

from collections.abc import Iterator

from separatrix.models.catalogue import MODELS
from separatrix.records.findings import Yardstick
from separatrix.records.summary import AnySummary, NumberSummary
from separatrix.render.document import Block, Bullets, Heading, Paragraph
from separatrix.render.terms import terms
from separatrix.render.wording import metric_name, model_phrase, points

SVM_OF_CLASSES = "keeps its boundary as far as it can from the nearest rows"
SVM_OF_A_NUMBER = "lays the flattest tube that it can through the rows"
METRICS = {
    "r2": "the share of the label's variation that is explained",
    "accuracy": "the share of rows that are right",
    "balanced_accuracy": "the share that is right within each class, averaged so that each class "
    "counts equally",
    "cost_weighted_accuracy": "the share avoided of what getting every row wrong would cost",
}


def _method(summary: AnySummary) -> str:
    findings = summary.findings
    return (
        f"The models are compared by {metric_name(findings.metric)}: {METRICS[findings.metric]}. It was "
        "measured by cross-validation: the training rows are dealt into parts, called folds, and each "
        "part is predicted by a model trained without it. The test rows had no say. A simpler model "
        f"is preferred if it gives up less than {findings.verdict.margin:.1%} and adds less than a "
        "tenth to the errors and to the loss. A point is one hundredth; a 95% interval is the range in which the true "
        "figure plausibly lies."
    )


def _no_choice(summary: AnySummary) -> str:
    findings, best = summary.findings, summary.findings.verdict.best
    return (
        f"Guessing has a cross-validated {metric_name(findings.metric)} of "
        f"{findings.verdict.guessing:.1%}; the best model has "
        f"{findings.cross_validation[best].score:.1%}, which on {summary.searches[best].rows:,} rows "
        "is too small a lead or could be luck."
    )


def _gap(higher: float, lower: float) -> str:
    return f"{100 * (higher - lower):.1f} points"


def _choice(summary: AnySummary, chosen: str) -> str:
    findings = summary.findings
    best, own = findings.verdict.best, findings.cross_validation[chosen].score
    text = (
        f"The cross-validated {metric_name(findings.metric)} of {model_phrase(findings, chosen)} "
        f"is {own:.1%}"
    )
    if chosen == best:
        return f"{text}, the highest."
    gap = _gap(findings.cross_validation[best].score, own)
    return f"{text}. That is only {gap} under {MODELS[best].phrase}'s, and it is simpler."


def _simpler(summary: AnySummary, chosen: str, simpler: str) -> str:
    results, verdict = summary.findings.cross_validation, summary.findings.verdict
    own, other = results[chosen].score, results[simpler].score
    text = f"The simpler alternative is {model_phrase(summary.findings, simpler)}, at {other:.1%}"
    if other >= own:
        return f"{text}, but its lead over guessing could be luck."
    price = points(verdict.against[simpler]) if chosen == verdict.best else _gap(own, other)
    text += f": it gives up {price}"
    if own < 1:
        text += f", which adds {(own - other) / (1 - own):,.0%} to the {terms(summary).mistakes}"
    if summary.findings.metric != "r2" and (loss := results[chosen].loss):
        text += f". Its log loss is {results[simpler].loss:.3g}, against {loss:.3g}"
    return f"{text}."


def _against_trees(summary: AnySummary, trees: Yardstick) -> str:
    lead = summary.findings.verdict.lead
    own, phrase = summary.findings.cross_validation[lead].score, MODELS[lead].phrase
    if f"{own:.1%}" == f"{trees.score:.1%}":
        return f"Boosted trees do as well as {phrase} on the same folds: {own:.1%}."
    return (
        f"Boosted trees do {'better' if trees.score > own else 'worse'} than {phrase} on the same "
        f"folds, {trees.score:.1%} against {own:.1%}"
        + ("." if trees.lead.sure else ", though a gap that small could be luck.")
    )


def _evidence(summary: AnySummary) -> Iterator[str]:
    verdict = summary.findings.verdict
    if verdict.recommended is None:
        yield _no_choice(summary)
    else:
        yield _choice(summary, verdict.recommended)
        if verdict.simpler:
            yield _simpler(summary, verdict.recommended, verdict.simpler)
    if curve := verdict.curve:
        yield (
            f"The best curved {terms(summary).shape}, from {MODELS[curve.curved].phrase}, gains "
            f"{points(curve.comparison)} over the best straight one, from "
            f"{MODELS[curve.straight].phrase}."
        )
    if trees := summary.findings.reference:
        yield _against_trees(summary, trees)


def comparison_section(summary: AnySummary) -> Iterator[Block]:
    yield Heading("How the models were compared")
    svm = SVM_OF_A_NUMBER if isinstance(summary, NumberSummary) else SVM_OF_CLASSES
    yield Paragraph(
        "A perceptron weighs the columns and adds them up. A neural network stacks layers of such "
        f"sums, which lets its {terms(summary).shape} bend. A support vector machine (SVM) {svm}, "
        "and may bend it too."
    )
    yield Paragraph(_method(summary))
    yield Bullets(list(_evidence(summary)))
