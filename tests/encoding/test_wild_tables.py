"""Generated tables with the quirks of the real ones, which a clone does not have."""

import gzip

import numpy as np
import pytest
from support import notes, prepared, write_csv

from separatrix.core.errors import InputError

ROWS = 120
RNG = np.random.default_rng(0)
SIZE = RNG.normal(size=ROWS).round(3)
GRADE = RNG.integers(1, 11, ROWS)
SERIAL = RNG.choice(np.arange(10**6, 2 * 10**6), ROWS, replace=False)
UP = RNG.random(ROWS) < 0.4


def lines(template, header=None, no="no", yes="yes"):
    body = (
        template.format(
            i=i + 1,
            size=SIZE[i],
            grade="?" if i % 17 == 5 else GRADE[i],
            serial=SERIAL[i],
            job=["Private", "State-gov", "?"][GRADE[i] % 3],
            move=round((abs(SIZE[i - 1]) + 0.01) * (1 if UP[i] else -1), 3),
            flag=int(UP[i]),
            label=yes if UP[i] else no,
            time=f"2015-02-{1 + i // 24:02} {i % 24:02}:30:00",
        )
        for i in range(ROWS)
    )
    return "".join(f"{line}\n" for line in [header, *body] if line)


def read(folder, content, label, **data):
    (folder / "table").write_bytes(content.encode() if isinstance(content, str) else content)
    return prepared(folder / "table", label, **data)


# name: (content, label, the columns used with their kinds, the classes)
QUIRKS = {
    "a blank after each comma, and ? for a category": (
        lines("{size}, {job}, {label}", no="<=50K", yes=">50K"),
        2,
        {"column_0": "number", "column_1": "category"},
        ["<=50K", ">50K"],
    ),
    "no header, and the label first": (
        lines("{flag},{size}"),
        0,
        {"column_1": "number"},
        ["0", "1"],
    ),
    "no header, an identifier, and ? among numbers": (
        lines("{serial},{grade},{label}", no=2, yes=4),
        2,
        {"column_1": "number"},
        ["2", "4"],
    ),
    "labels in single quotes": (
        lines("{size},'{label}'", no=-1, yes=1),
        1,
        {"column_0": "number"},
        ["'-1'", "'1'"],
    ),
    "a comma after the header alone": (
        lines("{serial},{label},{size}", '"id","diagnosis","size",'),
        "diagnosis",
        {"size": "number"},
        ["no", "yes"],
    ),
    "quoted row names that the header lacks, and a time": (
        lines('"{i}","{time}",{size},{flag}', '"date","size","busy"'),
        "busy",
        {"date": "date", "size": "number"},
        ["0", "1"],
    ),
    "UTF-16 with tabs and decimal commas, and no header": (
        lines("{size}\t{label}").replace(".", ",").encode("utf-16"),
        1,
        {"column_0": "number"},
        ["no", "yes"],
    ),
    "Latin-1, with a class spelled with and without a blank": (
        lines("{size},{label}", "size,make", "Citroën", "Skoda")
        .replace("Skoda\n", "Skoda \n", 9)
        .encode("latin-1"),
        "make",
        {"size": "number"},
        ["Citroën", "Skoda"],
    ),
    "only categories, one of them constant": (
        lines("{label},{job},p", "type,cap,veil"),
        "type",
        {"cap": "category"},
        ["no", "yes"],
    ),
    "gzipped LIBSVM with signed labels": (
        gzip.compress(lines("{label} 1:{size} 2:{size}1 ", no="-1", yes="+1").encode(), mtime=0),
        0,
        None,
        ["-1", "+1"],
    ),
}


@pytest.mark.parametrize("quirk", QUIRKS)
def test_a_quirky_table_given_only_its_label(tmp_path, quirk):
    content, label, kinds, classes = QUIRKS[quirk]
    dataset = read(tmp_path, content, label)
    assert sorted(dataset.classes) == sorted(classes)
    truth = np.concatenate([UP[part.row - 1] for part in (dataset.train, dataset.test)])
    found = np.take(dataset.classes, np.concatenate([dataset.train.y, dataset.test.y]))
    assert len(found) == ROWS and np.array_equal(found == classes[1], truth)
    assert np.isfinite(dataset.train.x).all()
    own = {
        feature.name: feature.kind for feature in dataset.features if feature.name == feature.column
    }
    assert own == kinds if kinds else list(own.values()) == ["number", "number"]


@pytest.mark.parametrize(
    ("template", "note"),
    [
        ("{size},{label},{flag}", "Left out (the label in other words): 'trap'"),
        ("{size},{move},{flag}", "'trap' alone predicts the label almost perfectly"),
    ],
)
def test_a_trap_is_named(tmp_path, template, note):
    assert note in notes(read(tmp_path, lines(template, "size,trap,label"), "label"))


def test_a_test_file_is_encoded_as_the_training_file_was(tmp_path):
    content = lines("{flag},{size}")
    (tmp_path / "test").write_text("".join(content.splitlines(True)[:30]))
    dataset = read(tmp_path, content, 0, test=str(tmp_path / "test"))
    assert len(dataset.train.y) == ROWS
    assert np.array_equal(dataset.test.x, dataset.train.x[:30])
    assert np.array_equal(dataset.test.y, UP[:30])


def test_a_test_file_whose_labels_end_in_a_stop_shows_both_spellings(tmp_path):
    (tmp_path / "test").write_text(lines("{size}, {label}."))
    with pytest.raises(InputError, match=r"test.*'no\.'.*'no'"):
        read(tmp_path, lines("{size}, {label}"), 1, test=str(tmp_path / "test"))


def test_scale_none_leaves_the_numbers_as_they_are(tmp_path):
    dataset = read(tmp_path, lines("{flag},{size}"), 0, scale="none")
    assert dataset.train.x[:, 0] == pytest.approx(SIZE[dataset.train.row - 1])


def test_a_flag_and_a_column_that_is_mostly_zero_get_a_scale_that_fits_them(tmp_path):
    gain = np.where(np.arange(ROWS) % 12 == 0, 1000.5 + np.arange(ROWS), 0)
    columns = {"rare": (np.arange(ROWS) % 10 == 1) * 2.5, "gain": gain, "label": UP}
    x = prepared(write_csv(tmp_path / "t.csv", columns), split={"test_fraction": 0}).train.x
    assert sorted(set(x[:, 0])) == [-1, 1]
    assert x[:, 1] == pytest.approx((gain - gain.mean()) / gain.std(), abs=1e-5)
