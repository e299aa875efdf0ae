"""The page docs/decisions.md, run as written, and what each of its steps leaves."""

import io
import json
import re
import shutil
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn import metrics as peer
from support import QUICK, ROOT, metrics, sh

from separatrix import analyze, load
from separatrix.core.errors import InputError
from separatrix.pipeline.params import params_text

COSTS = {"Yes": 150, "No": 10}
FAST = QUICK | {"svm.C": 1, "svm.gamma": 0.1, "boundary.surface": "plane"}


def customers(rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": [f"{number:07}" for number in rng.choice(10**6, rows, replace=False)],
            "Contract": rng.choice(["Month-to-month", "One year", "Two year"], rows),
            "tenure": rng.uniform(0, 72, rows).round(3),
            "charges": rng.normal(70, 20, rows).round(3),
        }
    )
    risk = 3 * (frame.Contract == "Month-to-month") - frame.tenure / 25 - 1.5
    return frame.assign(Churn=np.where(risk + rng.logistic(size=rows) > 0, "Yes", "No"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """After the page's shell blocks, with its YAML block standing for the edit that it describes."""
    folder = tmp_path_factory.mktemp("decisions")
    customers(800, 0).to_csv(folder / "customers.csv", index=False)
    customers(200, 1).drop(columns="Churn").to_csv(folder / "new.csv", index=False)
    customers(500, 2).to_csv(folder / "next_month.csv", index=False)
    chosen = FAST | {"data.path": "data/raw/customers.csv", "data.label": "Churn"}
    (folder / "fast.yaml").write_text(params_text(chosen))
    script = ""
    for kind, code in re.findall(
        r"```(sh|yaml)\n(.*?)```", (ROOT / "docs/decisions.md").read_text(), re.S
    ):
        if kind == "yaml":
            code = f"sed 's/^  costs: null/{code.splitlines()[1]}/' ../fast.yaml > params.yaml\n"
        # The first run would be with the default search, which other tests cover.
        script += code.replace(" --run\n", "\n")
    sh(folder, "bash", "-e", "-c", script)
    return folder


def text(path):
    return pd.read_csv(path, dtype=str)


def test_kept_ids_and_reasons(folder):
    offers, new = text(folder / "offers.csv"), text(folder / "new.csv")
    assert list(offers) == [
        "id",
        "prediction",
        "p_No",
        "p_Yes",
        "unfamiliar",
        "reason_1",
        "reason_2",
        "reason_3",
    ]
    assert offers.id.equals(new.id) and offers.id.str.startswith("0").all()
    at_risk = (new.Contract == "Month-to-month") & (new.tenure.astype(float).between(25, 45))
    assert offers.reason_1[at_risk].str.fullmatch(r"Contract = Month-to-month \(\+\d\.\d\d\)").all()
    assert f"tenure = {new.tenure[0]} (" in " ".join(offers.iloc[0])


def test_a_rows_reasons_do_not_depend_on_the_others(folder):
    workspace, new = load(folder / "churn"), pd.read_csv(folder / "new.csv")
    whole = workspace.predict(new, "svm", explain=True)
    pd.testing.assert_frame_equal(workspace.predict(new[7:8], "svm", explain=True), whole[7:8])
    assert workspace.predict(new[:0], "svm", explain=True).empty


def test_a_kept_formula_stays_text_and_an_unknown_column_is_named(folder, tmp_path):
    text(folder / "new.csv")[:3].assign(id=["=A1", 'a,"b"', "1.50"]).to_csv(
        tmp_path / "n.csv", index=False
    )
    load(folder / "churn").write_csv(tmp_path / "n.csv", out := io.BytesIO(), keep=["id"])
    assert text(io.BytesIO(out.getvalue())).id.tolist() == ["'=A1", 'a,"b"', "1.50"]
    with pytest.raises(InputError, match=r"no column 'name' \(--keep\)"):
        load(folder / "churn").write_csv(tmp_path / "n.csv", io.BytesIO(), keep=["name"])


def test_the_export_gives_the_same_answers(folder):
    exported = text(folder / "same_offers.csv")
    assert exported.equals(text(folder / "offers.csv")[exported.columns])
    assert ((exported.prediction == "Yes") == (exported.p_Yes.astype(float) > 10 / 160)).all()


@pytest.mark.parametrize("model", ["perceptron", "mlp", "svm"])
def test_only_a_kernel_svms_export_holds_rows_and_it_says_so(folder, tmp_path, model):
    said = load(folder / "churn").save(tmp_path / "m", model)
    rows = np.load(folder / "churn/data/prepared/table.npz")["train/x"]
    stored = np.load(tmp_path / "m")
    shifts = [0, *(stored[name] for name in stored if name.endswith("/centre"))]
    tables = [a for a in stored.values() if a.ndim == 2 and a.shape[1] == rows.shape[1]]
    holds = min(cdist(table + shift, rows).min() for table in tables for shift in shifts) < 1e-5
    assert holds == (model == "svm") == any("support vectors" in note for note in said)


def test_an_export_needs_no_workspace_nor_jax_nor_dvc_however_large_the_job(folder, tmp_path):
    load(folder / "churn").save(tmp_path / "m", "svm")
    shutil.copy(folder / "new.csv", tmp_path)
    script = """
import sys, pandas as pd, separatrix
from separatrix.models.svm import fitted
fitted.EXACT_COMPILED_FROM = 0
print(separatrix.load("m").predict(pd.read_csv("new.csv"), explain=True).p_Yes.sum())
assert not {"jax", "dvc"} & set(sys.modules)
"""
    expected = load(folder / "churn").predict(pd.read_csv(folder / "new.csv"), "svm").p_Yes.sum()
    assert float(sh(tmp_path, sys.executable, "-c", script).stdout) == pytest.approx(expected)


def test_export_overwrites_no_other_file_and_a_damaged_one_is_named(folder, tmp_path):
    table = shutil.copy(folder / "new.csv", tmp_path / "new.csv")
    with pytest.raises(InputError, match="is not an exported model"):
        load(folder / "churn").save(table)
    assert table.read_bytes() == (folder / "new.csv").read_bytes()
    (tmp_path / "m").write_bytes((folder / "churn.model").read_bytes()[:-50])
    with pytest.raises(InputError, match="damaged"):
        load(tmp_path / "m")


def test_evaluate_agrees_with_scikit_learn_and_with_the_report(folder):
    found, rows = (
        json.loads((folder / "scores.json").read_text()),
        pd.read_csv(folder / "next_month.csv"),
    )
    answers = load(folder / "churn").predict(rows)
    expected = {
        "rows": 500,
        "accuracy": peer.accuracy_score(rows.Churn, answers.prediction),
        "balanced_accuracy": peer.balanced_accuracy_score(rows.Churn, answers.prediction),
        "roc_auc": peer.roc_auc_score(rows.Churn, answers.p_Yes),
        "log_loss": peer.log_loss(rows.Churn, answers.p_Yes),
        "cost": rows.Churn[rows.Churn != answers.prediction].map(COSTS).sum(),
    }
    assert {key: found[key] for key in expected} == pytest.approx(expected) and found["drift"] == []
    reported = metrics(folder / "churn")[found["model"]]
    assert found["report"]["accuracy"] == pytest.approx(reported["test_accuracy"], abs=1e-5)


def test_evaluate_names_what_moved_with_or_without_labels(folder, tmp_path):
    moved = customers(400, 3).assign(charges=lambda rows: rows.charges + 30)
    moved.drop(columns="Churn").to_csv(tmp_path / "bare.csv", index=False)
    moved.assign(Churn=moved.Churn.map({"Yes": "No", "No": "Yes"})).to_csv(
        tmp_path / "flipped.csv", index=False
    )
    found = json.loads(sh(folder, "separatrix", "evaluate", tmp_path / "bare.csv", "--json").stdout)
    assert (found["drift"], found["accuracy"]) == (["charges"], None)
    said = sh(folder, "separatrix", "evaluate", tmp_path / "flipped.csv").stdout
    assert "It has got worse" in said and "drifted, most first: 'charges'." in said


def test_the_pages_python_agrees_with_the_pipeline_and_writes_only_what_it_is_told_to(
    folder, monkeypatch
):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(
        "separatrix.analyze", lambda *a, **k: analyze(*a, **k, **FAST), raising=False
    )
    before, names = set(folder.iterdir()), {}
    for code in re.findall(r"```python\n(.*?)```", (ROOT / "docs/decisions.md").read_text(), re.S):
        exec(code, names)
    assert set(folder.iterdir()) - before == {folder / "notebook.model"}
    assert names["result"].metrics == metrics(folder / "churn")
    pd.testing.assert_frame_equal(
        load("notebook.model").predict(pd.read_csv("new.csv")), names["answers"]
    )
    assert 'srcdoc="&lt;!doctype html&gt;' in names["result"]._repr_html_()


@pytest.mark.parametrize("dtype", ["bool", "int8", "category"])
def test_analyze_predicts_in_the_labels_own_dtype(dtype):
    frame = customers(200, 0)[["tenure", "charges"]].set_axis(range(1000, 800, -1))
    frame["left"] = (frame.tenure < 30).astype(dtype)
    predicted = analyze(frame, "left", seed=2, **FAST).predict(frame).prediction
    assert predicted.dtype == frame.left.dtype and (predicted == frame.left).mean() > 0.9


def test_analyze_names_a_bad_override():
    with pytest.raises(InputError, match=r"unknown key svm\.c "):
        analyze(customers(50, 0), "Churn", svm__c=1)
