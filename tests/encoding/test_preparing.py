import numpy as np
import pandas as pd
import pytest
from support import SHARED, needs_shared, notes, prepared, write_csv

from separatrix.search.folds import make_folds
from separatrix.search.settings import SearchSettings


@pytest.fixture
def customers():
    rng = np.random.default_rng(0)
    churn = rng.choice(["stay", "leave"], 200)
    return pd.DataFrame(
        {
            "CustomerID": rng.choice(10**6, 200, replace=False),
            "line": np.arange(200),
            "hash": [f"{i}{'e' if i % 9 == 0 else 'f'}999" for i in range(200)],
            "email": [f"user{i}@example.org" for i in range(200)],
            "remark": [f"Rang us about bill number {i}." for i in range(200)],
            "country": "NO",
            "gone": churn == "leave",
            "spend": np.where(rng.random(200) < 0.1, np.nan, rng.gamma(2, 50, 200)),
            "town": [f"town {i}" for i in rng.integers(40, size=200)],
            "joined": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(rng.integers(1500, size=200), "D"),
            "label": churn,
        }
    )


def prepare_frame(folder, frame, **options):
    frame.to_csv(folder / "t.csv", index=False)
    return prepared(folder / "t.csv", **options)


def used(dataset):
    return list(dict.fromkeys(feature.column for feature in dataset.features))


def folds_of(dataset):
    rng = np.random.default_rng(0)
    folds = make_folds(dataset.train, dataset.facts.split_by, SearchSettings(repeats=1), rng)
    assert len(folds.held) == 5
    return zip(folds.train, folds.held, strict=True)


def test_useless_and_leaking_columns_are_left_out_and_named(tmp_path, customers):
    dataset = prepare_frame(tmp_path, customers)
    said = notes(dataset)
    assert used(dataset) == ["spend", "town", "joined"]
    assert all(repr(name) in said for name in customers.columns[:-1])
    assert dataset.features[0].flagged and dataset.features[1].other


def test_settings_override_the_choice_of_columns(tmp_path, customers):
    assert used(prepare_frame(tmp_path, customers, keep=["gone"], drop=["town", 9])) == [
        "gone",
        "spend",
    ]
    assert used(prepare_frame(tmp_path, customers, columns=["line", "spend"])) == ["line", "spend"]


def test_changing_the_test_rows_changes_no_fitted_value(tmp_path, customers):
    by_time = {"time": "line"}  # any other split would follow the changed values
    before = prepare_frame(tmp_path, customers, split=by_time)
    changed, rows = customers.astype({"spend": object}), before.test.row - 1
    changed.loc[rows, ["spend", "town", "country", "gone"]] = [1e9, "Atlantis", "SE", True]
    changed.loc[rows[0], "spend"] = "lots"
    after = prepare_frame(tmp_path, changed, split=by_time)
    assert after.features == before.features and np.array_equal(after.train.x, before.train.x)


def test_units_and_a_few_wild_values_do_not_matter(tmp_path):
    frame = pd.DataFrame(
        {"size": np.random.default_rng(0).normal(size=200), "label": list("ab") * 100}
    )

    def all_rows(frame):
        return prepare_frame(tmp_path, frame, split={"test_fraction": 0}).train

    plain = all_rows(frame)
    assert all_rows(frame.assign(size=frame["size"] * 1e6 + 3)).x == pytest.approx(plain.x)
    frame.loc[plain.row[:3] - 1, "size"] = 1e12
    wild = all_rows(frame)
    assert wild.x[3:] == pytest.approx(plain.x[3:], abs=0.1) and wild.x.max() < 40


def test_rare_classes_and_unlabelled_rows_are_stated(tmp_path):
    dataset = prepared(
        write_csv(tmp_path / "t.csv", {"x": [1, 1, 2.5, 4, 5, 6, 7, 8], "label": [*"aaabbbc", ""]})
    )
    said = notes(dataset)
    assert "Class 'c' has 1 row, all kept for training" in said
    assert "without a label, left out: 1" in said


def test_labels_stay_as_written_and_sort_naturally(tmp_path):
    path = write_csv(
        tmp_path / "t.csv",
        {"x": np.arange(12) / 7, "label": ["100", "99", "+1", "None", "NA", "007"] * 2},
    )
    assert prepared(path).classes == ["+1", "007", "99", "100", "NA", "None"]


def test_the_split_is_stratified_whatever_the_classes_are_called(tmp_path):
    frame = pd.DataFrame({"x": np.arange(100) / 7, "label": ["a"] * 90 + ["b"] * 10})
    first, second = (prepare_frame(tmp_path, f).test for f in (frame, frame.replace({"a": "z"})))
    assert np.bincount(first.y).tolist() == [18, 2] and np.array_equal(first.row, second.row)


def test_groups_stay_together_in_the_split_and_the_folds(tmp_path, customers):
    dataset = prepare_frame(tmp_path, customers, split={"group": "town"})
    towns = customers.town.to_numpy()
    trained = towns[dataset.train.row - 1]
    assert "town" not in used(dataset) and not set(trained) & set(towns[dataset.test.row - 1])
    assert all(not set(trained[fitted]) & set(trained[held]) for fitted, held in folds_of(dataset))


def test_time_runs_forward_in_the_split_and_the_folds(tmp_path, customers):
    dataset = prepare_frame(tmp_path, customers, split={"time": "joined"})
    trained, tested = (
        customers.joined.to_numpy()[part.row - 1] for part in (dataset.train, dataset.test)
    )
    assert trained.max() < tested.min() and len(tested) == pytest.approx(40, abs=2)
    assert all(trained[fitted].max() < trained[held].min() for fitted, held in folds_of(dataset))


@needs_shared
@pytest.mark.parametrize(
    ("path", "label", "note"),
    [
        ("wild/titanic_seaborn.csv", "survived", "Left out (the label in other words): 'alive'"),
        ("wild/Smarket.csv", "Direction", "'Today' alone predicts the label almost perfectly"),
        ("wild/breast-cancer-wisconsin.data", 10, "Left out (an identifier): 'column_0'"),
    ],
)
def test_known_traps(path, label, note):
    assert note in notes(prepared(SHARED / path, label))


@pytest.mark.parametrize("slip", ["NORTH", "North.", "Ｎｏｒｔｈ"])
def test_a_rare_spelling_joins_the_common_one_and_common_ones_stay_apart(tmp_path, slip):
    rng = np.random.default_rng(0)
    values = {"side": ["North", "South"], "gene": ["AA", "Aa", "aa"], "label": ["x", "y"]}
    frame = pd.DataFrame({name: rng.choice(words, 200) for name, words in values.items()})
    clean = prepare_frame(tmp_path, frame)
    frame.loc[frame.index[frame.side == "North"][:3], "side"] = slip
    slipped = prepare_frame(tmp_path, frame)
    assert [f.categories for f in slipped.features] == [values["side"], values["gene"]]
    assert np.array_equal(slipped.train.x, clean.train.x)
    assert "spelled differently" in notes(slipped)
