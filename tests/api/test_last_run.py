"""Predictions come from one complete run, and say when it is out of date."""

import io
import json
import shutil

import numpy as np
import pytest
from support import QUICK, RAW, ROOT, run_stages, set_params, sh

from separatrix import load
from separatrix.core.errors import InputError


def notes(root, model=None, table="circles.txt"):
    return load(root).write_csv(RAW / table, io.BytesIO(), model)


def test_a_model_from_an_unfinished_run_is_refused(project):
    assert notes(project, "perceptron") == []
    set_params(project, QUICK | {"perceptron.C": 0.01})
    run_stages(project, ["train_perceptron"])
    with pytest.raises(InputError, match="last run did not finish"):
        notes(project, "perceptron")
    (said,) = notes(project, "svm")
    assert said.startswith("params.yaml has changed since training (perceptron.C)")


def test_another_split_of_the_same_table_is_another_run(project):
    set_params(project, QUICK | {"seed": 2})
    run_stages(project, ["prepare"])
    with pytest.raises(InputError, match="last run did not finish"):
        load(project)


def test_a_changed_table_is_named_and_a_change_of_looks_is_not(project):
    set_params(project, QUICK | {"report.title": "New", "boundary.resolution": 99})
    assert notes(project) == []
    table = project / "data/raw/circles.txt"
    table.write_text(table.read_text().replace("0.", "1.", 1))
    said = sh(project, "separatrix", "predict", table).stderr
    assert "'circles.txt' has changed since training" in said


def test_an_old_workspace_with_a_rare_class_says_to_upgrade(tmp_path):
    root = shutil.copytree(ROOT / "tests/fixtures/format_1", tmp_path / "old")
    assert notes(root, "svm", "penguins.csv") == []
    path = root / "data/boundary/findings.npz"
    facts = json.loads(np.load(path)["facts"].tobytes()) | {"class_rows": [200, 10, 65]}
    np.savez(path, facts=np.frombuffer(json.dumps(facts).encode(), np.uint8))
    (said,) = notes(root, "svm", "penguins.csv")
    assert "overstate a rare class" in said and "separatrix upgrade" in said


def test_a_table_dropped_into_a_clone_stays_out_of_git(project):
    (project / "data/raw/salaries.csv").write_text("pay,label\n1,a\n")
    assert sh(project, "git", "status", "--porcelain").stdout == ""
    assert "data/raw/circles.txt" in sh(project, "git", "ls-files").stdout
