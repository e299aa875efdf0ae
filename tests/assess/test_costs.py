import re

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as peer
from support import QUICK, blobs, metrics, on, report, set_params, sh

from separatrix import load
from separatrix.assess.costs import costs_by_class, cuts
from separatrix.core.errors import InputError

COSTS = {"Yes": 150, "No": 10}


@pytest.fixture(scope="module")
def churn(tmp_path_factory):
    """A workspace with costs, and new rows from the same source."""
    root, rng = tmp_path_factory.mktemp("churn"), np.random.default_rng(0)
    x = rng.normal(size=(23_000, 2))
    y = np.where(2 * x[:, 0] - x[:, 1] - 2.5 + rng.logistic(size=len(x)) > 0, "Yes", "No")
    on(root, x[:3000], y[:3000], **{"decision.costs": COSTS, "svm.C": 1})
    return root, pd.DataFrame(x[3000:], columns=["x0", "x1"]), y[3000:]


def cost(y, says_yes):
    return 150 * np.sum((y == "Yes") & ~says_yes) + 10 * np.sum((y == "No") & says_yes)


def test_the_decision_costs_little_more_than_the_best_threshold_in_hindsight(churn):
    root, new, y = churn
    answers = load(root).predict(new)
    assert ((answers.prediction == "Yes") == (answers.p_Yes > 10 / 160)).all()
    best = min(cost(y, answers.p_Yes > threshold) for threshold in np.linspace(0, 0.5, 200))
    assert cost(y, answers.prediction == "Yes") <= 1.07 * best


def test_every_score_can_be_recounted_from_the_test_predictions(churn):
    root = churn[0]
    rows = pd.read_csv(root / "data/boundary/test_predictions.csv")
    assert (pd.read_csv(root / "t.csv").label[rows.row - 1].to_numpy() == rows.actual).all()
    for name in ("perceptron", "mlp", "svm"):
        called, chance = rows[f"{name}_prediction"], rows[f"{name}_p_Yes"]
        recounted = {
            "test_accuracy": peer.accuracy_score(rows.actual, called),
            "test_balanced_accuracy": peer.balanced_accuracy_score(rows.actual, called),
            "test_roc_auc": peer.roc_auc_score(rows.actual, chance),
            "test_log_loss": peer.log_loss(rows.actual, chance),
            "test_cost": cost(rows.actual, called == "Yes"),
        }
        assert {key: metrics(root)[name][key] for key in recounted} == pytest.approx(
            recounted, abs=1e-5
        )


def test_the_report_sets_costs_beside_acting_on_everyone_and_on_no_one(churn):
    root = churn[0]
    text, rows = report(root), pd.read_csv(root / "data/boundary/test_predictions.csv")
    for answer in COSTS:
        total = cost(rows.actual, np.full(len(rows), answer == "Yes"))
        assert f"'{answer}' to everyone costs {total:,}" in text
    chance = rows[f"{metrics(root)['verdict']['recommended']}_p_Yes"]
    top = (rows.actual[chance.nlargest(len(rows) // 10).index] == "Yes").sum() / (
        rows.actual == "Yes"
    ).sum()
    assert f"the top tenth holds {top:.0%}" in text
    assert all(f"figures/{name}.png" in text for name in ("precision_recall", "gains", "cost"))


def test_three_classes_get_the_answer_of_least_expected_cost(tmp_path):
    x, y = blobs(300, 2, classes=3, flip_y=0.3)
    on(tmp_path, x, y, **{"decision.costs": {0: 1, 1: 5, 2: 2}})
    answers = load(tmp_path).predict(pd.DataFrame(x, columns=["x0", "x1"]))
    at_stake = answers[["p_0", "p_1", "p_2"]].to_numpy() * [1, 5, 2]
    expected_costs = at_stake.sum(axis=1, keepdims=True) - at_stake
    assert (answers.prediction.astype(int) == expected_costs.argmin(axis=1)).all()


def test_changing_costs_trains_nothing(project):
    set_params(project, QUICK | {"decision.costs": {"0": 3, "1": 1}})
    ran = re.findall(r"Running stage '(\w+)'", sh(project, "dvc", "repro").stdout)
    assert ran == ["boundary", "report"]


def test_costs_match_classes_as_yaml_spells_them_or_say_what_is_wrong():
    assert costs_by_class({"True": 5, "0.0": 1}, ["0", "TRUE"]) == [1, 5]
    with pytest.raises(InputError, match="names 'Yse', but the classes are 'No', 'Yes'"):
        costs_by_class({"Yse": 5, "No": 1}, ["No", "Yes"])
    with pytest.raises(InputError, match="no cost for 'No'"):
        costs_by_class({"Yes": 5}, ["No", "Yes"])


def test_the_cuts_lie_on_scikit_learns_curve():
    rng = np.random.default_rng(0)
    chance = rng.random(500).round(1)
    y = rng.random(500) < chance
    precision, recall, thresholds = peer.precision_recall_curve(y, chance)
    threshold, flagged, caught = np.array(cuts(y, chance))[::-1].T
    assert np.array_equal(threshold, thresholds)
    assert np.allclose([caught / flagged, caught / y.sum()], [precision[:-1], recall[:-1]])
