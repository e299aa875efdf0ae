import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import QUICK, RAW, build, metrics, sh, write_csv

from separatrix import load, plot_boundary
from separatrix.core.errors import InputError
from separatrix.models.catalogue import MODELS
from separatrix.records import store
from separatrix.records.dataset import Dataset

PENGUINS = pd.read_csv(RAW / "penguins.csv")
FORMAT_1 = Path(__file__).parents[1] / "fixtures/format_1"


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    root = tmp_path_factory.mktemp("penguins")
    build(
        root, QUICK | {"data.path": RAW / "penguins.csv", "data.label": "species", "svm.gamma": 0.1}
    )
    return root


def predict(root, path, model=None):
    notes = load(root).write_csv(path, out := io.BytesIO(), model)
    return out.getvalue().decode().splitlines(), notes


@pytest.mark.parametrize("model", MODELS)
def test_command_and_python_give_the_reported_score(penguins, model):
    output = sh(penguins, "separatrix", "predict", RAW / "penguins.csv", "--model", model).stdout
    printed, frame = pd.read_csv(io.StringIO(output)), load(penguins).predict(PENGUINS, model)
    assert list(printed) == ["prediction", "p_Adelie", "p_Chinstrap", "p_Gentoo", "unfamiliar"]
    pd.testing.assert_frame_equal(printed, frame, atol=1e-6)
    held = store.load(penguins / store.PREPARED, Dataset).test.row - 1
    score = (printed.prediction == PENGUINS.species)[held].mean()
    assert score == pytest.approx(metrics(penguins)[model]["test_accuracy"], abs=1e-5)


def test_a_rows_result_depends_on_neither_column_order_nor_other_rows(penguins, tmp_path):
    whole, _ = predict(penguins, RAW / "penguins.csv", "svm")
    for rows in ([3], [200], [300, 3, 17]):
        part = PENGUINS.iloc[rows, ::-1].drop(columns="species").assign(extra="x")
        part.to_csv(tmp_path / "new.csv", index=False, sep=";", decimal=",")
        assert predict(penguins, tmp_path / "new.csv", "svm")[0][1:] == [
            whole[row + 1] for row in rows
        ]


def test_odd_rows_are_kept_flagged_and_counted(penguins, tmp_path):
    new = PENGUINS.iloc[[0] * 5].reset_index(drop=True).astype(object)
    new.loc[1, "island"], new.loc[2, "body_mass_g"], new.loc[3, "year"], new.loc[4] = (
        "Atlantis",
        1e7,
        "soon",
        None,
    )
    new.to_csv(tmp_path / "new.csv", index=False)
    lines, notes = predict(penguins, tmp_path / "new.csv")
    assert [line.endswith("true") for line in lines[1:]] == [False, True, True, True, True]
    assert "'year', read as missing: 1" in notes[0] and "'island'" in notes[1]


def test_a_frame_keeps_its_index_and_its_doubts_are_warnings(penguins):
    new = PENGUINS.iloc[[200, 0]].assign(island="Atlantis")
    with pytest.warns(UserWarning, match="'island'"):
        assert load(penguins).predict(new).index.tolist() == [200, 0]


def test_a_large_batch_is_scored_in_float64_like_a_small_one(penguins, monkeypatch):
    complete = PENGUINS.dropna()
    small = load(penguins).predict(complete, "svm")
    monkeypatch.setattr("separatrix.models.svm.fitted.COMPILED_FROM", 0)
    pd.testing.assert_frame_equal(load(penguins).predict(complete, "svm"), small, check_exact=True)


def test_a_reader_that_stops_early_is_no_error(penguins, tmp_path):
    pd.concat([PENGUINS.dropna()] * 30).to_csv(tmp_path / "new.csv", index=False)
    script = 'set -o pipefail; separatrix predict new.csv --workspace "$0" | head -n 1'
    result = sh(tmp_path, "bash", "-c", script, penguins)
    assert result.stdout.startswith("prediction,") and "pipe" not in result.stderr


def test_no_rows_give_a_header_alone(penguins, tmp_path):
    PENGUINS[:0].to_csv(tmp_path / "new.csv", index=False)
    assert (
        len(predict(penguins, tmp_path / "new.csv")[0]) == 1
        and load(penguins).predict(PENGUINS[:0]).empty
    )


def test_missing_columns_are_named_and_nothing_is_printed(penguins, tmp_path):
    PENGUINS.drop(columns=["sex", "year"]).to_csv(tmp_path / "new.csv", index=False)
    result = sh(tmp_path, "separatrix", "predict", "new.csv", "--workspace", penguins, ok=False)
    assert "new.csv: columns are missing: 'sex', 'year'" in result.stderr and not result.stdout


def test_headerless_files_and_labels_that_look_like_formulas(tmp_path):
    x, labels = (
        np.random.default_rng(0).normal(size=90) + np.arange(90) % 3 * 9,
        ["=cmd()", "-1", "@a,b"] * 30,
    )
    pd.DataFrame({"label": labels, "x": x, "z": x % 1}).to_csv(
        tmp_path / "t.csv", header=False, index=False
    )
    build(tmp_path, QUICK | {"data.path": "t.csv", "data.label": 0})
    (tmp_path / "new.csv").write_text("0,0.5\n9,0.5\n18,0.5\n")
    printed = pd.read_csv(io.StringIO("\n".join(predict(tmp_path, tmp_path / "new.csv")[0])))
    assert printed.prediction.tolist() == ["'=cmd()", "-1", "'@a,b"]


def test_one_column_with_an_empty_line_drops_no_row(tmp_path):
    words = ["hi there", "lo, really"] * 20
    build(
        tmp_path,
        QUICK
        | {
            "data.path": write_csv(tmp_path / "t.csv", {"level": words, "label": "ab" * 20}),
            "data.keep": ["level"],
        },
    )
    (tmp_path / "new.csv").write_text('level\nhi there\n\n"lo, really"\nmid\n')
    lines, notes = predict(tmp_path, tmp_path / "new.csv")
    assert (len(lines), lines[1][0], lines[3][0]) == (5, "a", "b")
    assert "no training row has" in notes[0] and "are blank in 'level'" in notes[1]


def test_a_million_rows_stream_in_bounded_memory(penguins, tmp_path):
    header, *rows = (RAW / "penguins.csv").read_text().splitlines(keepends=True)
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], stdout=open('out', 'w'), check=True)"
    script += "; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    peaks = []
    for copies in (1500, 6000):
        (tmp_path / "new.csv").write_text(header + "".join(rows) * copies)
        command = ["separatrix", "predict", "new.csv", "--workspace", penguins]
        peaks.append(int(sh(tmp_path, sys.executable, "-c", script, *command).stdout))
    assert (tmp_path / "out").read_bytes().count(b"\n") == 344 * 6000 + 1 and peaks[
        1
    ] < 1.35 * peaks[0]


def test_plot_boundary_takes_a_workspace_and_a_raw_table(penguins):
    ax = plot_boundary(load(penguins), PENGUINS, PENGUINS.species, surface="plane")
    assert ax.get_legend().get_texts()[0].get_text() == "Adelie"


@pytest.mark.parametrize("model", MODELS)
def test_a_workspace_saved_in_format_1_predicts_as_it_did(model, tmp_path):
    PENGUINS[::20].to_csv(tmp_path / "new.csv", index=False)
    lines, _ = predict(FORMAT_1, tmp_path / "new.csv", model)
    assert lines == (FORMAT_1 / f"printed_{model}.csv").read_text().splitlines()
    answers = load(FORMAT_1).predict(PENGUINS[::20].reset_index(), model)
    pd.testing.assert_frame_equal(answers, pd.read_csv(FORMAT_1 / f"{model}.csv"), atol=1e-8)


def test_newer_damaged_or_foreign_models_are_refused_by_name(penguins, tmp_path):
    root = shutil.copytree(FORMAT_1, tmp_path / "copy")
    path = root / store.model_path("svm")
    content = path.read_bytes()
    newer = np.frombuffer(json.dumps({"format": store.FORMAT + 1}).encode(), np.uint8)
    for spoil, message in (
        (lambda: np.savez(path, facts=newer), f"svm.npz is in format {store.FORMAT + 1}"),
        (lambda: path.write_bytes(content[:-100]), "svm.npz is damaged"),
        (lambda: path.write_bytes(content[:3000] + b"xxxx" + content[3004:]), "svm.npz is damaged"),
        (
            lambda: shutil.copy(penguins / store.model_path("svm"), path),
            "svm.npz was trained on another table",
        ),
        (path.unlink, "svm.npz is missing"),
    ):
        spoil()
        with pytest.raises(InputError, match=message):
            load(root).model("svm")
