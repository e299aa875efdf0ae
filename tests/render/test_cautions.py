"""The verdict says when its scores will not hold, and what it states is true as printed."""

import re

import numpy as np
import pandas as pd
import pytest
from support import CASES, QUICK, blobs, build, on, table_of

from separatrix import load


def verdict(report):
    return report.partition("## Verdict")[2].partition("\n## ")[0]


@pytest.mark.parametrize("moves", [True, False])
def test_a_pattern_that_moves_with_its_date(tmp_path, moves):
    rng = np.random.default_rng(0)
    x, day = rng.normal(size=(1000, 2)), rng.permutation(1000)
    turn = 1.2 * (day > 780) if moves else 0
    table = pd.DataFrame({"a": x[:, 0], "b": x[:, 1]}).assign(
        day=pd.Timestamp("2022-01-01") + pd.to_timedelta(day, "D"),
        label=x[:, 0] * np.cos(turn) + x[:, 1] * np.sin(turn) > 0,
    )
    table.to_csv(tmp_path / "t.csv", index=False)
    chosen = {"data.path": "t.csv", "svm.gamma": 0.02, "boundary.surface": "plane"}
    said = verdict(build(tmp_path, QUICK | chosen)[1])
    found = re.search(r"moves with 'day'.* is ([\d.]+)%, not.*set split.time", said)
    assert (found and float(found[1]) < 85) if moves else not found


def test_a_test_file_unlike_the_training_file(tmp_path):
    x, y = blobs(400, 3)
    test = table_of(tmp_path / "test.csv", x[300:] + np.array([0, 4, 0]), y[300:])
    _, report = on(tmp_path, x[:300], y[:300], **{"data.test": test, "boundary.surface": "plane"})
    assert "Columns that moved, most first: 'x1'." in verdict(report)


def test_a_shift_of_classes_is_stated_with_the_better_guess(tmp_path):
    said = verdict(
        build(tmp_path, QUICK | {"data.path": CASES / "drift.csv", "split.time": "day"})[1]
    )
    assert "always guessing 'late' gets 92.5%" in said
    assert "'late' is 22.5% of the training rows and 92.5% of the test rows" in said


def test_guessing_is_a_coin_toss_with_a_single_positive_row(tmp_path):
    _, report = on(tmp_path, blobs(60, 2)[0], np.arange(60) == 7)
    assert "balanced accuracy of 50.0%" in report and "Which model? None." in report
    assert "None of those rows is 'True'" in verdict(report)


def test_the_separating_rule_holds_as_printed(tmp_path):
    _, report = build(tmp_path, QUICK | {"data.path": CASES / "geo.csv", "data.label": "zone"})
    answer, rule = re.search(r"training row is '(\w+)' exactly when (.*)\.\n", report).groups()
    table = pd.read_csv(CASES / "geo.csv").iloc[
        np.load(tmp_path / "data/prepared/table.npz")["train/row"] - 1
    ]
    holds = table.eval(rule.replace("×", "*").replace("−", "-").replace("\\", ""))
    assert (holds == (table.zone == answer)).all()


def test_every_leaking_column_is_named(tmp_path):
    said = verdict(build(tmp_path, QUICK | {"data.path": CASES / "give.csv"})[1])
    assert "'refund', 'exit_score', 'days_closed' each predict the label" in said


def test_a_rare_class_is_caught_by_a_stated_threshold_that_predictions_follow(tmp_path):
    x, y = blobs(1000, 2, weights=[0.89], class_sep=0.5, flip_y=0)
    _, report = on(tmp_path, x, y)
    assert "It says '1' above 11% probability" in verdict(report)
    answers = load(tmp_path).predict(pd.DataFrame(x, columns=["x0", "x1"]))
    clear = abs(answers.p_1 - 0.11) > 0.002
    assert ((answers.prediction == "1") == (answers.p_1 > 0.11))[clear].all()
    assert np.mean(answers.prediction[y == 1] == "1") > 0.7


def test_no_committed_file_holds_a_rows_values_unless_asked(tmp_path):
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.integers(10**6, 10**7, 60), rng.normal(size=60)])

    def leaked():
        texts = [path.read_text(errors="ignore") for path in (tmp_path / "reports").rglob("*.*")]
        return sum(any(re.search(rf"(?<![\d.]){v:.0f}\b", text) for text in texts) for v in x[:, 0])

    on(tmp_path, x, x[:, 1] > 0)
    assert leaked() == 0
    on(tmp_path, x, x[:, 1] > 0, **{"report.row_values": True})
    assert leaked() == 60
