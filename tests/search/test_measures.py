"""What the search ranks by, and the scale on which it hands over the folds' scores."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from support import QUICK, blobs, build, prepared, table_of, trained

from separatrix.search.measures import ClassMeasure
from separatrix.tasks.classification import Classification


def total(name, y, scores):
    measure = ClassMeasure(name, Classification.for_labels(y, scores.shape[1], name, "auto"))
    return measure.shown(measure.credit([y], [scores]).sum())


def two_classes():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.2).astype(int)
    margin = (y + rng.normal(size=3000)).round(1)  # with ties
    return y, margin, np.column_stack([-margin, margin])


def test_roc_auc_is_scikit_learns():
    y, margin, scores = two_classes()
    assert total("roc_auc", y, scores) == pytest.approx(roc_auc_score(y, margin))


def test_log_loss_is_that_after_platt_scaling_whatever_the_scores_scale():
    y, margin, scores = two_classes()
    platt = LogisticRegression(C=1e6).fit(margin[:, None], y)
    expected = log_loss(y, platt.predict_proba(margin[:, None]))
    for given in scores, 100 * scores + [7, 0]:
        assert total("log_loss", y, given) == pytest.approx(expected, abs=1e-4)


def test_log_loss_tells_apart_candidates_that_a_count_cannot():
    rng = np.random.default_rng(0)
    margin = rng.normal(size=3000)
    y = (margin + 0.5 * rng.normal(size=3000) > 0).astype(int)
    scores = np.column_stack([-margin, margin])
    signs = np.sign(scores)
    assert total("accuracy", y, scores) == pytest.approx(total("accuracy", y, signs), abs=0.003)
    assert total("log_loss", y, scores) < 0.85 * total("log_loss", y, signs)


@pytest.mark.parametrize(("metric", "best"), [("auto", min), ("roc_auc", max), ("accuracy", max)])
def test_the_search_chooses_the_best_by_its_measure(tmp_path, metric, best):
    dataset = prepared(table_of(tmp_path / "t.csv", *blobs(400, n_clusters_per_class=3)))
    section = {"kernel": "rbf", "C": 1, "gamma": [1e-4, 0.2, 50]}
    search = trained("svm", dataset, svm=section, search={"metric": metric}).search
    assert search.choice["gamma"] == 0.2
    assert search.score == best(each.score for each in search.tried)


@pytest.mark.parametrize(("metric", "low", "high"), [("log_loss", 0, 0.4), ("roc_auc", 0.97, 1)])
def test_the_metrics_file_reports_the_measure_asked_for(tmp_path, metric, low, high):
    metrics, report = build(tmp_path, QUICK | {"search.metric": metric})
    assert low < metrics["mlp"]["cv_score"] <= high
    assert f"score ({metric.replace('_', ' ')})" in report.lower()


@pytest.mark.parametrize(
    ("family", "section"),
    [("perceptron", {"C": 1e-4}), ("svm", {"kernel": "linear", "C": 1e-4})],
)
def test_a_refit_on_many_more_rows_is_not_too_sure_of_itself(tmp_path, family, section):
    """So strong a penalty makes the scores grow with the rows, here ninefold."""
    path = table_of(tmp_path / "t.csv", *blobs(8000, class_sep=0.6))
    dataset = prepared(path, split={"test_fraction": 0.5})
    model = trained(family, dataset, search={"max_rows": 550}, **{family: section}).model
    right = np.mean(model.predict(dataset.test.x) == dataset.test.y)
    assert model.probabilities(dataset.test.x).max(axis=1).mean() == pytest.approx(right, abs=0.04)
