"""Which model to recommend, from the training rows' cross-validation alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from separatrix.assess.comparison import corrected_difference, judge

SIMPLEST_FIRST = ("perceptron", "svm", "mlp")
CHANCE_LEVEL = 0.05


def recommend(
    searches: Mapping[str, dict[str, Any]], margin: float, independent: bool
) -> dict[str, Any]:
    """`searches` holds each model's training facts; `independent` is False for group or time splits."""
    shared = searches[SIMPLEST_FIRST[0]]
    # Neighbouring candidates predict much alike; in simulation three count as about one try.
    tried = sum(max(len(facts["candidates"]) / 3, 1) for facts in searches.values())

    def compare(first: list[float], second: list[float]) -> dict[str, Any]:
        gain, low, high = corrected_difference(
            first, second, shared["held_rows"], shared["train_rows"]
        )
        return {"gain": gain, "interval": (low, high), "outcome": judge(gain, low, high, margin)}

    def beats_guessing(facts: dict[str, Any]) -> bool:
        lead = compare(facts["fold_scores"], facts["guessing_scores"])
        # The best of many tries looks good on noise, so the level is shared among them. That test
        # counts rows; related rows are weaker evidence, and must convince fold by fold as well.
        real = facts["chance_p"] < CHANCE_LEVEL / tried and (independent or lead["interval"][0] > 0)
        return bool(real and lead["gain"] > margin)

    useful = [name for name in SIMPLEST_FIRST if beats_guessing(searches[name])]
    best = max(useful or SIMPLEST_FIRST, key=lambda name: searches[name]["cv_score"])
    against = {
        name: compare(searches[best]["fold_scores"], searches[name]["fold_scores"])
        for name in SIMPLEST_FIRST
        if name != best
    }

    def leader(kind: str) -> str | None:
        entered = [name for name in SIMPLEST_FIRST if kind in searches[name]["leaders"]]
        return max(
            entered,
            key=lambda name: round(np.mean(searches[name]["leaders"][kind]), 12),
            default=None,
        )

    straight, curved, curve = leader("straight"), leader("curved"), None
    if straight and curved:
        scores = searches[curved]["leaders"]["curved"], searches[straight]["leaders"]["straight"]
        curve = compare(*scores) | {"curved": curved, "straight": straight}
    return {
        "recommended": next(
            (n for n in useful if n == best or against[n]["outcome"] != "better"), None
        ),
        "best": best,
        "useful": useful,
        "against": against,
        "guessing": float(np.mean(shared["guessing_scores"])),
        "curve": curve,
        "margin": margin,
    }
