import csv
import io
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image, ImageColor
from support import sh, write_csv

from separatrix.assess import oddness
from separatrix.command import cli
from separatrix.core.errors import InputError
from separatrix.render import style

ROWS = 200
ODD = 17


@pytest.fixture
def columns():
    """Two kinds of parcel, and one that is far too heavy."""
    rng = np.random.default_rng(0)
    large = np.arange(ROWS) % 2
    grams = rng.normal(500 + 900 * large, 60).round(1)
    grams[ODD] = 9000.5
    words = ["the", "box", "was", "left", "at", "a", "door", "late", "and", "wet", "by", "van"]
    return {
        "id": [f"{row:05}" for row in range(ROWS)],
        "=grams": grams,
        "$length$": rng.normal(20 + 30 * large, 2).round(2),
        "remarks": ["=" + " ".join(rng.choice(words, 9)) + "." for _ in range(ROWS)],
    }


@pytest.fixture
def run(tmp_path, capsys):
    """The command in this process: its rows, and what it said."""

    def run(columns, *options):
        path = write_csv(tmp_path / "table.csv", columns)
        cli._dispatch(cli._parser().parse_args(["outliers", str(path), *map(str, options)]))
        printed = capsys.readouterr()
        return list(csv.DictReader(io.StringIO(printed.out))), printed.err

    return run


def scores(rows):
    return [float(row["outlier_score"]) for row in rows]


def test_the_command_scores_groups_and_explains_with_no_workspace(tmp_path, columns):
    write_csv(tmp_path / "parcels.csv", columns)
    options = "--keep", "id", "--keep", "remarks", "--explain", "--groups"
    done = sh(tmp_path, "separatrix", "outliers", "parcels.csv", *options)
    assert done.stdout.startswith("id,remarks,outlier_score,outlier,group,reason_1,reason_2,rea")
    rows = list(csv.DictReader(io.StringIO(done.stdout)))
    assert [row["id"] for row in rows] == columns["id"]
    assert [row["remarks"] for row in rows] == ["'" + text for text in columns["remarks"]]
    assert [row["outlier"] == "true" for row in rows] == [row == ODD for row in range(ROWS)]
    assert rows[ODD]["reason_1"].startswith("'=grams = 9000.5 (+") and rows[ODD]["group"] == "-1"
    small, large = ({row["group"] for row in rows[kind::2]} - {"-1"} for kind in (0, 1))
    assert len(small) == len(large) == 1 and small != large
    assert "takes a label to learn from): 'remarks'" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["parcels.csv"]


def test_neither_a_unit_nor_a_kept_column_changes_a_score(run, columns):
    plain, _ = run(columns)
    assert list(plain[0]) == ["outlier_score", "outlier"]
    other, _ = run(columns | {"=grams": columns["=grams"] / 1000}, "--keep", "$length$")
    np.testing.assert_allclose(scores(other), scores(plain), rtol=1e-3)


@pytest.mark.parametrize("options", [("--drop", "=grams"), ("--set", "data.missing=[9000.5]")])
def test_what_is_dropped_or_missing_is_not_judged(run, columns, options):
    assert scores(run(columns, *options)[0])[ODD] < scores(run(columns)[0])[ODD] / 3


def test_a_column_with_one_value_and_blanks_is_not_taken_for_a_label(run, columns):
    assert "the label" not in run(columns | {"paid": ["yes"] * (ROWS - 5) + [""] * 5})[1]


def test_a_long_table_has_reasons_for_its_oddest_rows(run, columns, monkeypatch):
    monkeypatch.setattr(oddness, "EXPLAINED_ROWS", 20)
    rows, said = run(columns, "--explain")
    explained = [at for at, row in enumerate(rows) if row["reason_1"]]
    assert explained == sorted(np.argsort(scores(rows))[-20:]) and "20 oddest rows" in said


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"a": [1.5, 2.5, 4.0]}, [], "too few rows.*: 3. Give at least 10"),
        ({"a": [1] * 30, "b": ["x"] * 30}, [], "no column is left.*'a' is constant"),
        ({"name": [f"ann{i}@example.org" for i in range(30)]}, [], "no column is left.*identifier"),
        ({"a": [f"1,{100 + 7 * i}" for i in range(30)]}, [], "data.decimal.*with --set"),
        ({"a": np.arange(30) / 7}, ["--keep", "b"], r"no column 'b' \(--keep\)"),
        ({"a": np.arange(30) / 7}, ["--set", "svm.C=1"], "allowed: data.columns"),
        ({"a": np.arange(30) / 7}, ["--map", "map.txt"], "must end in .png"),
        ({"a": np.arange(30) / 7}, ["--set", "data.decimal=dot"], "data.decimal is 'dot'"),
        ({"a": np.arange(30) / 7}, ["--set", "data.drop=[a"], "not YAML"),
    ],
)
def test_bad_input_is_refused_with_its_cause(run, table, options, message):
    with pytest.raises(InputError, match=message):
        run(table, *options)


@pytest.mark.parametrize("name", ["table.csv", "link.png"])
def test_the_map_never_takes_the_tables_place(run, columns, tmp_path, name):
    (tmp_path / "link.png").symlink_to(tmp_path / "table.csv")
    with pytest.raises(InputError, match="names the table itself"):
        run(columns, "--map", tmp_path / name)
    assert (tmp_path / "table.csv").read_text().startswith("id,")


def test_the_map_names_the_columns_as_typed_and_counts_what_is_off_it(run, columns, tmp_path):
    columns["=grams"][ODD] = 1e6
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        run(columns, "--groups", "--map", tmp_path / "map.svg")
    texts = "\n".join(ElementTree.parse(tmp_path / "map.svg").getroot().itertext()).splitlines()
    assert {"$length$", "=grams", "group 0", "group 1", "score 1"} <= set(texts)
    assert "Rows far off the map, drawn on its edge: 1." in texts


def test_the_map_of_a_wider_table_is_a_picture(run, columns, tmp_path):
    run(columns | {"kind": ["box", "bag"] * (ROWS // 2)}, "--map", tmp_path / "map.png")
    pixels = np.asarray(Image.open(tmp_path / "map.png").convert("RGB"))
    assert (pixels == ImageColor.getrgb(style.COLOURS[0])).all(axis=2).sum() > 5 * ROWS
