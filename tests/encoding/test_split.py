"""The test split: stable under added and reordered rows, with copies and people on one side."""

import numpy as np
import pandas as pd
import pytest
from support import CASES, QUICK, build, notes, prepared, trained, verdict_on


def prepare_frame(folder, frame, **options):
    frame.to_csv(folder / "t.csv", index=False)
    return prepared(folder / "t.csv", **options)


def held_rows(folder, frame, **options):
    return frame.iloc[prepare_frame(folder, frame, **options).test.row - 1]


def measurements(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)).round(4), columns=list("abc"))
    return frame.assign(label=rng.choice(["x", "y", "z"], rows, p=[0.6, 0.3, 0.1]))


def visits(rows, seed=0):
    people = np.random.default_rng(seed).integers(rows // 4, size=rows)
    return measurements(rows, seed).assign(patient=people, label=people % 2)


def survey(rows, seed=0):
    answers = pd.DataFrame(
        np.random.default_rng(seed).integers(3, size=(rows, 2)), columns=["a", "b"]
    )
    return answers.assign(label=(answers.a + answers.b) % 2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("make", [measurements, visits, survey])
def test_added_rows_move_few_test_rows_and_a_new_order_moves_none(tmp_path, make, seed):
    grown = make(3300, seed)
    before = held_rows(tmp_path, grown[:3000])
    assert len(before) == pytest.approx(600, abs=10)
    assert np.mean(~before.index.isin(held_rows(tmp_path, grown).index)) <= 0.05
    shuffled = held_rows(tmp_path, grown[:3000].sample(frac=1, random_state=seed))
    assert sorted(shuffled.to_numpy().tolist()) == sorted(before.to_numpy().tolist())


def test_the_seed_changes_the_split_but_a_dropped_column_or_a_row_number_does_not(tmp_path):
    frame = measurements(500)
    first = set(held_rows(tmp_path, frame).index)
    assert len(first & set(held_rows(tmp_path, frame, seed=2).index)) < 40
    assert set(held_rows(tmp_path, frame, drop=["b"]).index) == first
    assert set(held_rows(tmp_path, frame.reset_index()).index) == first


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("duplicates", "copies of each other"),
        ("repeat_customers", "share a value of 'customer_id'"),
    ],
)
def test_coin_tosses_on_repeated_rows_get_no_recommendation(tmp_path, name, said):
    chosen = QUICK | {"data.path": CASES / f"{name}.csv", "data.label": "churn"}
    found, report = build(tmp_path, chosen | {"boundary.surface": "plane"})
    assert found["verdict"]["recommended"] is None and said in report
    assert "Those rows come in 12 groups" in report


def test_no_fold_splits_a_group():
    dataset = prepared(CASES / "repeat_customers.csv", "churn")
    customers = pd.read_csv(CASES / "repeat_customers.csv").customer_id.to_numpy()
    trained_on = customers[dataset.train.row - 1]
    assert not set(trained_on) & set(customers[dataset.test.row - 1])
    folds = trained("perceptron", dataset, perceptron={"C": 1}).out_of_fold.folds
    assert not any(set(trained_on[held]) & set(trained_on[~held]) for held in folds.held)


@pytest.mark.parametrize("coding", [lambda frame: frame, pd.get_dummies], ids=["plain", "one-hot"])
def test_inputs_that_repeat_by_nature_are_still_learned(tmp_path, coding):
    frame = survey(300)
    dataset = prepare_frame(
        tmp_path, coding(frame[["a", "b"]].astype(str)).assign(label=frame.label)
    )
    assert "copies" not in notes(dataset)
    svm = trained("svm", dataset, svm={"kernel": "rbf", "C": 100, "gamma": 1})
    assert verdict_on(dataset, {"svm": svm}).recommended == "svm"
    assert np.array_equal(svm.model.predict(dataset.test.x), dataset.test.y)


PEOPLE = np.random.default_rng(0).permutation(np.arange(600) // 6)


@pytest.mark.parametrize(
    ("name", "values", "identifier"),
    [
        ("CLIENTNUM", 708_000_000 + np.arange(600) ** 2 * 7 % 99_999_989, True),
        ("subject", PEOPLE % 15, True),
        ("PatientID", PEOPLE + 1000, True),
        ("order_id", PEOPLE * 17, True),
        ("who", [f"C{person:03}" for person in PEOPLE], True),
        ("contact", [f"u{person * 7}@example.org" for person in PEOPLE], True),
        ("town", [f"town {person}" for person in PEOPLE], False),
        ("store_id", PEOPLE % 12, False),
        ("customer_age", PEOPLE % 60 + 18, False),
        ("amount_paid", 100_000 + np.arange(600) ** 2, False),
    ],
)
def test_what_counts_as_an_identifier(tmp_path, name, values, identifier):
    dataset = prepare_frame(tmp_path, measurements(600).assign(**{name: values}))
    assert (name not in [feature.column for feature in dataset.features]) == identifier
    repeats = len(set(values)) < 600
    assert (len(np.unique(dataset.train.groups)) < len(dataset.train.y)) == (identifier and repeats)


def test_an_unnamed_identifier_shows_in_the_rows_that_share_it(tmp_path):
    frame = pd.read_csv(CASES / "repeat_customers.csv")
    frame["firm"] = [f"Firm {int(code[1:]) * 37}" for code in frame.pop("customer_id")]
    assert "share a value of 'firm'" in notes(prepare_frame(tmp_path, frame, label="churn"))


def test_a_stand_in_for_no_identifier_and_crossed_identifiers_make_no_giant_group(tmp_path):
    frame = measurements(600).assign(
        user_id=np.where(PEOPLE < 40, 0, PEOPLE), item_id=np.arange(600) // 6
    )
    dataset = prepare_frame(tmp_path, frame)
    assert np.bincount(dataset.train.groups).max() == 6 and len(dataset.test.y) < 140


def test_a_test_file_that_repeats_training_rows_is_named(tmp_path):
    frame = measurements(300)
    frame[170:].to_csv(tmp_path / "test.csv", index=False)
    dataset = prepare_frame(tmp_path, frame[:200], test=str(tmp_path / "test.csv"))
    assert "copies of training rows, which flatters the scores: 30." in notes(dataset)
