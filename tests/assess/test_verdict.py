import numpy as np
import pytest
from msgspec.structs import replace

from separatrix.assess.verdict import recommend
from separatrix.records.findings import CrossValidation, FoldFacts

FOLDS = FoldFacts(held_rows=5000, train_rows=20_000, guessing=[0.5] * 5)


def searches(means, noise, chance_p=0.0):
    rng = np.random.default_rng(0)
    folds = {
        name: mean + noise * rng.permutation([-2, -1, 0, 1, 2])
        for name, mean in zip(("perceptron", "svm", "mlp"), means, strict=True)
    }
    return {
        name: CrossValidation(scores.mean(), list(scores), None, None, chance_p, candidates=1)
        for name, scores in folds.items()
    }


@pytest.mark.parametrize(
    ("means", "recommended", "simpler"),
    [
        ((0.80, 0.895, 0.90), "svm", "perceptron"),
        ((0.895, 0.80, 0.90), "perceptron", None),
        ((0.688, 0.60, 0.70), "mlp", "perceptron"),  # more than the margin
        ((0.90, 0.975, 0.98), "mlp", "svm"),  # under the margin, but a quarter more errors
        ((1.0, 1.0, 1.0), "perceptron", None),
        ((0.50, 0.49, 0.505), None, None),
    ],
)
def test_the_best_is_recommended_unless_a_simpler_one_is_nearly_as_good(
    means, recommended, simpler
):
    verdict = recommend(searches(means, 0), FOLDS, 0.01, True)
    assert (verdict.recommended, verdict.simpler) == (recommended, simpler)


def test_cannot_tell_is_no_reason_to_take_the_worse_model():
    verdict = recommend(searches((0.85, 0.80, 0.90), 0.05), FOLDS, 0.01, True)
    assert (verdict.recommended, verdict.against["perceptron"].outcome) == ("mlp", "cannot tell")


def test_a_lead_that_could_be_luck_gets_no_recommendation():
    assert (
        recommend(searches((0.6, 0.6, 0.6), 0.01, chance_p=0.04), FOLDS, 0.01, True).recommended
        is None
    )


def test_related_rows_must_also_convince_fold_by_fold():
    unsteady = searches((0.6, 0.6, 0.6), 0.2)
    assert recommend(unsteady, FOLDS, 0.01, independent=True).recommended is not None
    assert recommend(unsteady, FOLDS, 0.01, independent=False).recommended is None


def test_an_uneven_lead_on_every_forward_fold_is_a_lead():
    gains = np.array([0.31, 0.63, 0.19, 0.39, 0.03])
    forward = FoldFacts(5000, 15_000, [0.0] * 5, forward=True)

    def recommended(gains):
        results = {"mlp": CrossValidation(gains.mean(), list(gains), None, None, 0.0, 1)}
        return recommend(results, forward, 0.01, independent=False).recommended

    assert recommended(gains) == "mlp" and recommended(gains - 0.2) is None


@pytest.mark.parametrize(("loss", "recommended"), [(0.105, "svm"), (0.14, "mlp")])
def test_simplicity_is_not_worth_much_worse_probabilities(loss, recommended):
    results = searches((0.80, 0.895, 0.90), 0)
    results |= {"svm": replace(results["svm"], loss=loss), "mlp": replace(results["mlp"], loss=0.1)}
    assert recommend(results, FOLDS, 0.01, True).recommended == recommended
