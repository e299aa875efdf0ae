import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_moons
from sklearn.linear_model import LogisticRegression
from support import (
    FAMILIES,
    RAW,
    SHARED,
    blobs,
    needs_shared,
    prepared,
    table_of,
    trained,
    verdict_on,
    write_csv,
)

from separatrix.core.errors import InputError

FIXED = {"mlp": {"hidden": [32], "weight_decay": 1}, "svm": {"kernel": "rbf", "C": 1, "gamma": 0.1}}


def accuracy(result, dataset):
    return np.mean(result.model.predict(dataset.test.x) == dataset.test.y)


def test_default_lists_hold_both_kernels_and_drop_the_hopeless():
    result = trained("svm", prepared(RAW / "circles.txt"))
    assert {each.choice["kernel"] for each in result.search.tried} == {"linear", "rbf"}
    assert result.search.choice["kernel"] == "rbf"
    assert result.out_of_fold.straight and result.out_of_fold.curved
    dropped = [each for each in result.search.tried if each.fate == "dropped"]
    assert any(each.folds < 10 and each.score > 0.6 for each in dropped)


def test_out_of_fold_scores_come_from_fits_that_did_not_see_those_rows():
    dataset = prepared(RAW / "moons.csv")
    stored = trained("perceptron", dataset, perceptron={"C": 1}).out_of_fold
    x, y = dataset.train.x, dataset.train.y
    assert (stored.folds.held.sum(axis=0) == 2).all()
    expected = np.concatenate(
        [
            LogisticRegression(tol=1e-8).fit(x[fitted], y[fitted]).decision_function(x[held])
            for fitted, held in zip(stored.folds.train, stored.folds.held, strict=True)
        ]
    )
    found = np.concatenate(stored.chosen) @ [-1, 1]
    # They are stored on the final model's scale.
    factor, shift = np.polyfit(expected, found, 1)
    assert 1 < factor < 1.25 and found == pytest.approx(factor * expected + shift, abs=0.005)


def test_an_automatic_list_widens_and_a_given_one_does_not(tmp_path):
    x = np.random.default_rng(0).uniform(0, 8, (1500, 2))
    dataset = prepared(table_of(tmp_path / "t.csv", x, np.floor(x).sum(axis=1).astype(int) % 2))
    chosen = (
        trained("svm", dataset, svm={"kernel": "rbf", "C": 10, "gamma": g}).search
        for g in ("auto", [1, 5])
    )
    assert [search.choice["gamma"] > 5 for search in chosen] == [True, False]


def test_ties_go_to_the_simpler_setting():
    search = trained("svm", prepared(RAW / "separable.csv"), svm={"C": [100, 1]}).search
    assert search.choice == {"kernel": "linear", "C": 1}


def test_a_diverging_candidate_is_dropped_and_none_left_is_an_error():
    dataset, section = (
        prepared(RAW / "moons.csv"),
        {"solver": "adam", "hidden": [8, 8], "weight_decay": 1},
    )
    search = trained("mlp", dataset, mlp=section | {"rate": [1e30, 0.01]}).search
    assert [each.fate for each in search.tried] == ["diverged", "finished"]
    for solver in "adam", "muon":
        with pytest.raises(InputError, match="diverged"):
            trained("mlp", dataset, mlp=section | {"rate": 1e30, "solver": solver})


@pytest.mark.parametrize("family", FAMILIES)
def test_renaming_the_classes_changes_no_score(tmp_path, family):
    x, y = blobs(classes=3, flip_y=0.2)
    results = []
    for names in (["99", "100", "101"], ["dog", "cat", "True"]):
        dataset = prepared(table_of(tmp_path / "t.csv", x, np.take(names, y)))
        result = trained(family, dataset, **FIXED)
        order = [dataset.classes.index(name) for name in names]
        results.append(
            (
                [each.score for each in result.search.tried],
                result.model.probabilities(dataset.test.x)[:, order].round(12).tolist(),
            )
        )
    assert results[0] == results[1]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_rare_class_is_not_ignored(tmp_path, family):
    dataset = prepared(
        table_of(tmp_path / "t.csv", *blobs(1000, weights=[0.95], class_sep=0.7, flip_y=0))
    )
    result = trained(family, dataset, **FIXED)
    assert result.task.metric == "balanced_accuracy"
    assert verdict_on(dataset, {family: result}).guessing == pytest.approx(0.5)
    assert np.mean(result.model.predict(dataset.test.x[dataset.test.y == 1]) == 1) >= 0.5


@pytest.mark.parametrize("family", FAMILIES)
def test_probabilities_are_calibrated_and_agree_with_the_prediction(tmp_path, family):
    dataset = prepared(
        table_of(tmp_path / "t.csv", *blobs(3000, class_sep=0.6)), split={"test_fraction": 0.6}
    )
    model, x, y = trained(family, dataset, **FIXED).model, dataset.test.x, dataset.test.y
    probabilities = model.probabilities(x)
    assert np.array_equal(probabilities.argmax(axis=1), model.predict(x))
    assert probabilities.max(axis=1).mean() == pytest.approx(
        np.mean(model.predict(x) == y), abs=0.035
    )


def test_a_large_table_is_searched_on_a_sample_and_refitted_whole(tmp_path):
    dataset = prepared(table_of(tmp_path / "t.csv", *make_moons(2000, noise=0.4, random_state=0)))
    result = trained("svm", dataset, search={"max_rows": 200}, **FIXED)
    assert result.search.rows == 200 < result.search.fit.support_vectors


def test_a_large_tables_race_opens_on_a_sample(tmp_path):
    dataset = prepared(table_of(tmp_path / "t.csv", *make_moons(7000, noise=0.2, random_state=0)))
    grid = {"C": [0.001, 0.01, 0.1, 1, 10], "degree": [1, 2]}
    folds = [each.folds for each in trained("perceptron", dataset, perceptron=grid).search.tried]
    assert (min(folds), max(folds)) == (0, 5)


def test_too_few_groups_to_cross_validate_are_an_error(tmp_path):
    columns = {"x": np.arange(40) / 7, "site": ["only"] * 40, "label": "ab" * 20}
    split = {"group": "site", "test_fraction": 0}
    dataset = prepared(write_csv(tmp_path / "t.csv", columns), split=split)
    with pytest.raises(InputError, match="too few groups to cross-validate"):
        trained("perceptron", dataset)


def test_wine_needs_no_rescaling_and_has_no_clear_winner(tmp_path):
    path = table_of(tmp_path / "wine.csv", *load_wine(return_X_y=True))
    for seed in range(12):
        dataset = prepared(path, seed=seed)
        result = {family: trained(family, dataset, seed=seed, **FIXED) for family in FAMILIES}
        verdict = verdict_on(dataset, result)
        assert {each.outcome for each in verdict.against.values()} == {"cannot tell"}
        assert verdict.recommended and accuracy(result["svm"], dataset) > 0.9


def test_the_search_finds_its_scale_on_unscaled_digits(tmp_path):
    x, y = load_digits(return_X_y=True)
    test = table_of(tmp_path / "test.csv", x[1::3], y[1::3])
    path = table_of(tmp_path / "t.csv", x[::3], y[::3])
    dataset = prepared(path, test=str(test), scale="none")
    result = trained("svm", dataset, search={"repeats": 1}, svm={"kernel": "rbf"})
    assert dataset.train.x.max() == 16 and accuracy(result, dataset) >= 0.96


@needs_shared
def test_svmguide1_with_its_test_file():
    dataset = prepared(
        SHARED / "paper/svmguide1.csv", 0, test=str(SHARED / "paper/svmguide1.t.csv")
    )
    assert accuracy(trained("svm", dataset), dataset) >= 0.965


@needs_shared
def test_usps_unscaled_and_tuned():
    test = str(SHARED / "paper/usps_test.csv.gz")
    dataset = prepared(SHARED / "paper/usps_train.csv.gz", "digit", test=test, scale="none")
    assert 1 - accuracy(trained("svm", dataset), dataset) <= 0.048
