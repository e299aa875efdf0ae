"""Which model to recommend, from the training rows' cross-validation alone."""

from collections.abc import Mapping

import numpy as np

from separatrix.assess.comparison import compare, steadily_ahead
from separatrix.models.catalogue import MODELS
from separatrix.records.findings import CrossValidation, CurveGain, FoldFacts, Verdict

CHANCE_LEVEL = 0.05
MORE_ERRORS = 0.1  # the most that simplicity is worth, as a share of the best model's errors
CANDIDATES_TO_A_TRY = 3  # neighbours predict much alike; found by simulation


def _highest(by_fold: Mapping[str, list[float]]) -> str:
    return max(by_fold, key=lambda name: round(np.mean(by_fold[name]), 12))


def _curve_gain(
    results: Mapping[str, CrossValidation], folds: FoldFacts, margin: float
) -> CurveGain | None:
    straight = {name: each.straight for name, each in results.items() if each.straight}
    curved = {name: each.curved for name, each in results.items() if each.curved}
    if not straight or not curved:
        return None
    best_curved, best_straight = _highest(curved), _highest(straight)
    gain = compare(curved[best_curved], straight[best_straight], folds, margin)
    return CurveGain(gain, best_curved, best_straight)


def recommend(
    results: Mapping[str, CrossValidation], folds: FoldFacts, margin: float, independent: bool
) -> Verdict:
    """The best, or a simpler one that is nearly as good. `independent` is False for group or time splits."""
    simplest_first = sorted(results, key=lambda name: MODELS[name].complexity)
    results = {name: results[name] for name in simplest_first}
    tries = sum(max(each.candidates / CANDIDATES_TO_A_TRY, 1) for each in results.values())

    def beats_guessing(result: CrossValidation) -> bool:
        lead = compare(result.by_fold, folds.guessing, folds, margin)
        # The best of many tries looks good on noise, so the level is shared among them. That test
        # counts rows; related rows are weaker evidence, and must convince fold by fold as well.
        steady = independent or steadily_ahead(result.by_fold, folds.guessing, folds)
        return result.chance_p < CHANCE_LEVEL / tries and steady and lead.gain > margin

    useful = [name for name in results if beats_guessing(results[name])]
    best = max(useful or results, key=lambda name: results[name].score)
    against = {
        name: compare(results[best].by_fold, results[name].by_fold, folds, margin)
        for name in results
        if name != best
    }

    def nearly_as_good(name: str) -> bool:
        price, errors = results[best].score - results[name].score, 1 - results[best].score
        # A count of errors is blind to bad probabilities, by which users rank and decide.
        as_sure = results[name].loss <= (1 + MORE_ERRORS) * results[best].loss
        return price <= 0 or (price < margin and price < MORE_ERRORS * errors and as_sure)

    recommended = next(filter(nearly_as_good, useful), None)
    simpler = simplest_first[: simplest_first.index(recommended)] if recommended else []
    return Verdict(
        recommended=recommended,
        best=best,
        against=against,
        simpler=max(simpler, key=lambda name: results[name].score, default=None),
        guessing=float(np.mean(folds.guessing)),
        curve=_curve_gain(results, folds, margin),
        margin=margin,
    )
