"""A table reads back the same in every form that people save it in."""

import csv
import gzip
import io
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import dump_svmlight_file
from support import SHARED, lay_out, manifest, needs_shared, prepared, sh, write_csv

from separatrix.core.errors import InputError
from separatrix.reading import delimited
from separatrix.records.features import spans

WHOLE = {"test_fraction": 0}
WORDS = ["café", "Zürich", "New York", "a,b", "x;y", 'say "hi"', "plain"]


def rows_of(seed, count=30):
    rng = np.random.default_rng(seed)
    size = [None if rng.random() < 0.1 else round(rng.normal(0, 50), 2) + 0.0 for _ in range(count)]
    columns = size, rng.integers(0, 9, count).tolist(), rng.choice(WORDS, count).tolist()
    return [
        ["size", "count", "place", "label"],
        *zip(*columns, ["None", "NA", "yes"] * (count // 3), strict=True),
    ]


def as_text(rows, separator=",", blank="", comma=False, end="\n", quoting=csv.QUOTE_MINIMAL):
    def cell(value):
        return blank if value is None else str(value).replace(".", "," if comma else ".")

    out = io.StringIO()
    # From Python 3.13 the writer refuses a line end that holds the separator.
    csv.writer(out, delimiter=separator, lineterminator="\r\n", quoting=quoting).writerows(
        map(cell, row) for row in rows
    )
    return out.getvalue().replace("\r\n", end)


def as_xlsx(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    for row in [["Survey"], [], *rows]:
        book.active.append(row)
    book.save(out)
    return out.getvalue()


def as_arff(rows):
    head = "% note\n@relation r\n@attribute size real\n@attribute count integer\n@attribute place string\n"
    body = (f"{'?' if a is None else a},{b},'{c}',{d}\n" for a, b, c, d in rows[1:])
    return head + "@attribute label {None,NA,yes}\n@data\n" + "".join(body)


FORMS = {
    "semicolons and decimal commas": lambda r: as_text(r, ";", comma=True),
    "quoted decimal commas": lambda r: as_text(r, comma=True),
    "tabs": lambda r: as_text(r, "\t", "NA"),
    "bars": lambda r: as_text(r, "|", "?"),
    "aligned blanks": lambda r: "  " + as_text(r, " ", "?", end=" \n   "),
    "all quoted": lambda r: as_text(r, quoting=csv.QUOTE_ALL),
    "CRLF and BOM": lambda r: as_text(r, end="\r\n").encode("utf-8-sig"),
    "CR": lambda r: as_text(r, end="\r"),
    "UTF-16": lambda r: as_text(r, "\t").encode("utf-16"),
    "Windows-1252": lambda r: as_text(r, ";").encode("cp1252"),
    "gzip": lambda r: gzip.compress(as_text(r).encode()),
    "title and empty rows": lambda r: (
        "Survey, spring\n\n" + as_text(r[:9]) + ",,,\n\n" + as_text(r[9:]) + "\n"
    ),
    "padded title": lambda r: "Survey,,,\n,,,\n" + as_text(r),
    "trailing separators": lambda r: as_text(r, end=",\n"),
    "R row names": lambda r: as_text([r[0], *([i, *row] for i, row in enumerate(r[1:], 1))]),
    "pandas index": lambda r: as_text([i - 1 if i else "", *row] for i, row in enumerate(r)),
    "xlsx": as_xlsx,
    "Parquet": lambda r: pd.DataFrame(r[1:], columns=r[0]).to_parquet(),
    "ARFF": as_arff,
}


def read(folder, content, label="label", **data):
    (folder / "table").write_bytes(content.encode() if isinstance(content, str) else content)
    return prepared(folder / "table", label, WHOLE, **data)


def shown(dataset):
    features = dataset.features
    return [
        f.written(dataset.train.x[:, s]) for f, s in zip(features, spans(features), strict=True)
    ]


@pytest.mark.parametrize("form", FORMS)
@given(seed=st.integers(0, 10**6))
def test_every_form_reads_back_the_same(tmp_path_factory, form, seed):
    rows = rows_of(seed)
    dataset = read(tmp_path_factory.getbasetemp(), FORMS[form](rows))
    expected = [
        ["(blank)" if v is None else f"{v:g}" if i < 2 else v for v in c]
        for i, c in enumerate(zip(*rows[1:], strict=True))
    ]
    assert [feature.name for feature in dataset.features] == rows[0][:3]
    assert [*shown(dataset), [dataset.classes[c] for c in dataset.train.y]] == expected


@pytest.mark.parametrize(
    "form", [name for name in FORMS if name not in ("xlsx", "Parquet", "ARFF")]
)
def test_the_fast_parser_agrees_with_the_plain_one(tmp_path, monkeypatch, form):
    content = FORMS[form](rows_of(0, 300))
    plain = read(tmp_path, content)
    monkeypatch.setattr(delimited, "ARROW_FROM_BYTES", 0)
    fast = read(tmp_path, content)
    assert np.array_equal(fast.train.x, plain.train.x) and fast.features == plain.features


@given(seed=st.integers(0, 10**6))
def test_a_file_without_a_header_loses_no_row(tmp_path_factory, seed):
    folder, rows = tmp_path_factory.getbasetemp(), rows_of(seed)
    assert shown(read(folder, as_text(rows[1:]), 3)) == shown(read(folder, as_text(rows)))


def test_text_that_looks_the_same_is_the_same(tmp_path):
    labels = ["café noir", "cafe\u0301 noir", "café\xa0noir", "tea"]
    assert prepared(
        write_csv(tmp_path / "t.csv", {"x": [1, 5, 2, 9], "label": labels})
    ).classes == [labels[0], "tea"]


@pytest.mark.parametrize("late", ["2.5", "about 3", "1,5,5"])
def test_what_comes_late_in_a_large_file_is_read_like_the_rest(tmp_path, late):
    sizes = np.random.default_rng(0).normal(size=60_000).round(5)
    content = (
        "size,label\n"
        + "".join(f"{size},{'ab'[i % 2]}\n" for i, size in enumerate(sizes))
        + f"{late},a\n"
    )
    if "," in late:
        with pytest.raises(InputError, match="line 60,002 has 4 cells"):
            read(tmp_path, content)
    else:
        x = read(tmp_path, content, scale="none").train.x
        assert np.array_equal(x[:-1, 0], sizes) and x[-1, -1] == (2.5 if late == "2.5" else 1)


def test_libsvm(tmp_path):
    x = np.random.default_rng(0).normal(size=(30, 4)).round(3)
    x[x < 0] = 0
    dump_svmlight_file(x, np.arange(30) % 2, str(tmp_path / "table"), zero_based=False)
    assert prepared(tmp_path / "table", 0, WHOLE, scale="none").train.x == pytest.approx(x)


def test_the_one_accent_late_in_a_large_windows_file(tmp_path):
    content = "size,label\n" + "1.5,tea\n2.5,milk\n3.5,tea\n" * 60_000 + "2,café au lait\n"
    assert "café au lait" in read(tmp_path, content.encode("cp1252")).classes


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234.5", "2,000", "3"], [1234.5, 2000, 3]),
        (["1.234,5", "2.000", "3"], [1234.5, 2000, 3]),
        (["$1,200.50", "($3.00)", "−4"], [1200.5, -3, -4]),
        (["12 %", "1\xa0234 567", "1e3"], [12, 1234567, 1000]),
        (["１２.５", "3.5-", "7"], [12.5, -3.5, 7]),
    ],
)
def test_numbers_as_spreadsheets_format_them(tmp_path, cells, values):
    path = write_csv(tmp_path / "t.csv", {"amount": cells, "label": "aba"})
    assert prepared(path, None, WHOLE, scale="none").train.x[:, 0].tolist() == values


@pytest.mark.parametrize(
    "layout", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%m/%d/%y"]
)
def test_dates_in_common_layouts(tmp_path, layout):
    days = pd.date_range("2020-01-05", periods=40, freq="23D")
    dataset = prepared(
        write_csv(tmp_path / "t.csv", {"day": days.strftime(layout), "label": "ab" * 20}),
        None,
        WHOLE,
    )
    assert shown(dataset) == [list(days.strftime(part)) for part in ("%Y-%m-%d", "%b", "%a")]


@pytest.mark.parametrize(
    ("cells", "key", "value", "first"),
    [
        (["1,234", "2,500", "12"], "decimal", "comma", "1.234"),
        (["01/02/2024", "03/02/2024", "05/02/2024"], "day_first", True, "2024-02-01"),
    ],
)
def test_an_ambiguous_cell_stops_with_the_setting_that_settles_it(
    tmp_path, cells, key, value, first
):
    path = write_csv(tmp_path / "t.csv", {"cell": cells, "label": "aba"})
    with pytest.raises(InputError, match=f"'cell'.*{cells[0]}.*data.{key}"):
        prepared(path)
    assert shown(prepared(path, None, WHOLE, **{key: value}))[0][0] == first


GOOD = "a,b,label\n" + "1,2.5,x\n3,4.5,y\n5,1.5,x\n" * 4


@pytest.mark.parametrize(
    ("content", "label", "message"),
    [
        ("", "label", "is empty"),
        ("a,b,label\n", "label", "no rows"),
        (GOOD + "1,2\n", "label", "line 14 has 2 cells"),
        (GOOD + "1,2,x,9\n", "label", "line 14 has 4 cells"),
        (GOOD + '1,2,"x\n3,4,y\n', "label", "line 14 has a quoted cell"),
        (GOOD.replace(",y", ",x"), "label", "only 'x'"),
        (GOOD + "1,inf,x\n", "label", "column 'b': row 13 holds 'inf'"),
        (GOOD, "lable", "no column 'lable'.*'label'"),
        (GOOD.replace("label", "kind"), None, "Likely: 'kind'"),
        ("label\nx\ny\nx\n", "label", "no column is left"),
        (gzip.compress(GOOD.encode(), mtime=0)[:-20], "label", "cannot be read"),
        (b"PK\x03\x04 not really", "label", "spreadsheet"),
        (b"PAR1 not really", "label", "cannot be read"),
        (bytes(range(256)) * 4, "label", "not (a table|text)"),
        ("@relation r\n@attribute a real\n@attribute label {x}\n@data\n1,z\n", "label", "ARFF"),
        ("1 1:2\n0 1:x\n", 0, "line 2 is not in LIBSVM"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_file(tmp_path, content, label, message):
    with pytest.raises(InputError, match=f"^{tmp_path / 'table'}: .*{message}") as caught:
        read(tmp_path, content, label)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lambda: gzip.compress(b"1,a\n" * 2**20) * 40, "10,000,000 rows"),
        (lambda: gzip.compress(b"1" * 2**24) * 300, "characters in a line"),
        (lambda: gzip.compress((b"1" * 2**14 + b"\n") * 2**10) * 300, "unpacked bytes"),
        (lambda: (b"1," * 20_000 + b"a\n") * 3, "10,000 columns"),
        (lambda: b"1 999999999:1\n0 1:1\n", "10,000 columns"),
        (
            lambda: "".join(
                f"{i % 2}," + ",".join([f"w{i % 30}"] * 500) + "\n" for i in range(300)
            ).encode(),
            "encoded columns",
        ),
    ],
)
def test_oversized_tables_are_refused_under_a_memory_cap(tmp_path, content, message):
    (tmp_path / "big").write_bytes(content())
    lay_out(tmp_path, {"data.path": "big", "data.label": 0})
    capped = f"ulimit -d 1500000; exec {sys.executable} stages/prepare.py"
    assert message in sh(tmp_path, "bash", "-c", capped, ok=False).stderr


@pytest.mark.parametrize("entry", manifest(), ids=lambda entry: entry["path"])
def test_real_tables_given_only_their_label(entry):
    dataset = prepared(SHARED / entry["path"], entry["label"])
    assert len(dataset.train.y) + len(dataset.test.y) == int(entry["rows"])
    # One table spells a make both with and without a trailing blank.
    assert len(dataset.classes) == int(entry["classes"].split(":")[0]) - ("norway" in entry["path"])
    assert np.isfinite(dataset.train.x).all()


@needs_shared
def test_a_test_file_with_other_spellings_shows_both():
    with pytest.raises(InputError, match=r"adult.test.*'<=50K\.'.*'<=50K'"):
        prepared(SHARED / "wild/adult.data", 14, test=str(SHARED / "wild/adult.test"))


def test_a_wide_file_of_few_rows_reads_the_same_by_either_parser(tmp_path, monkeypatch):
    x = np.random.default_rng(0).normal(size=(40, 30)).round(3)
    columns = {f"x{i}": column for i, column in enumerate(x.T)}
    path = write_csv(tmp_path / "t.csv", columns | {"label": ["0.50", "1.50"] * 20})
    as_text = prepared(path)
    monkeypatch.setattr(delimited, "ARROW_FROM_BYTES", 0)
    as_numbers = prepared(path)
    assert as_numbers.classes == as_text.classes == ["0.50", "1.50"]
    assert np.array_equal(as_numbers.train.x, as_text.train.x)
