import numpy as np
import pytest

from separatrix.assess.verdict import recommend
from separatrix.records.findings import CrossValidation, FoldFacts

FOLDS = FoldFacts(held_rows=5000, train_rows=20_000, guessing=[0.5] * 5)


def searches(means, noise, chance_p=0.0):
    rng = np.random.default_rng(0)
    folds = {
        name: mean + noise * rng.normal(size=5)
        for name, mean in zip(("perceptron", "svm", "mlp"), means, strict=True)
    }
    return {
        name: CrossValidation(scores.mean(), list(scores), None, None, chance_p, candidates=1)
        for name, scores in folds.items()
    }


@pytest.mark.parametrize(
    ("means", "noise", "recommended", "outcome"),
    [
        ((0.80, 0.895, 0.90), 0.0005, "svm", "better"),
        ((0.895, 0.80, 0.90), 0.0005, "perceptron", "practically the same"),
        ((0.85, 0.80, 0.90), 0.05, "perceptron", "cannot tell"),
        ((0.50, 0.49, 0.505), 0.0005, None, "practically the same"),
    ],
)
def test_the_simplest_model_not_clearly_beaten_is_recommended(means, noise, recommended, outcome):
    verdict = recommend(searches(means, noise), FOLDS, 0.01, True)
    assert (verdict.recommended, verdict.against["perceptron"].outcome) == (
        recommended,
        outcome,
    )


def test_a_lead_that_could_be_luck_gets_no_recommendation():
    assert (
        recommend(searches((0.6, 0.6, 0.6), 0.01, chance_p=0.04), FOLDS, 0.01, True).recommended
        is None
    )
