"""Each format gives the table that a clean CSV does, with the types that it declares."""

import bz2
import gzip
import io
import json
import lzma
import uuid
import zipfile
from datetime import datetime, time, timedelta

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
from support import notes, sh
from tables import FIXTURES, base, kinds, read, same, shown, workbook

from separatrix.core.errors import InputError
from separatrix.reading import cells, limits
from separatrix.reading.read import from_frame

BASE = base()
CSV = BASE.to_csv(index=False).encode()
ROWS = [list(BASE), *BASE.to_numpy().tolist()]


def zipped(**files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def stata(frame, **options):
    frame.to_stata(out := io.BytesIO(), write_index=False, **options)
    return out.getvalue()


def parquet(**columns):
    pyarrow.parquet.write_table(pa.table(columns), out := io.BytesIO())
    return out.getvalue()


CONTAINERS = {
    "bzip2, level 1": lambda: bz2.compress(CSV, 1),
    "xz": lambda: lzma.compress(CSV),
    "zip": lambda: zipped(**{"d/t.csv": CSV, "README.txt": "Hello", "__MACOSX/._t.csv": "x"}),
    "zipped workbook": lambda: zipped(table=workbook(ROWS)),
    "gzipped Parquet": lambda: gzip.compress(BASE.to_parquet()),
    "JSON Lines": lambda: BASE.to_json(orient="records", lines=True),
    "JSON list": lambda: BASE.to_json(orient="records", indent=2),
    "Stata 10": lambda: stata(BASE, version=114),
    "Stata 14": lambda: stata(BASE, version=118),
    "xls": (FIXTURES / "base.xls").read_bytes,
    "ods": (FIXTURES / "base.ods").read_bytes,
    "header on row 5": lambda: workbook(
        [["Survey"], ["Made by", "Ann", "Date", "2024-01-01"], ["Target:", "label"], [], *ROWS]
    ),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_every_container_holds_the_same_table(tmp_path, container):
    assert same(read(tmp_path, CONTAINERS[container]()), read(tmp_path, CSV))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"%PDF-1.7\n1,2,3\n", "PDF files are not supported"),
        (b"SQLite format 3\0" + bytes(99), "SQLite files are not supported"),
        (gzip.compress(b"X\n\0\0\0\3", mtime=0), "R data files are not supported"),
        (b"<!DOCTYPE html><table>", "HTML or XML files"),
        (zipped(a=CSV, b=CSV), "holds 'a', 'b'. Unpack it"),
        (lzma.compress(CSV)[:-30], "not a readable archive"),
        (stata(BASE)[:300], "not a readable Stata file"),
        (b'{"a": 1, "label": "x"}\n{"a": 2,\n', "line 3 is not valid JSON"),
        (b'{"a": [1, 2], "label": ["x", "y"]}', "one object for each row"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("container", ["zip", "xz", "gzipped Parquet"])
def test_the_limit_on_size_holds_within_an_archive(tmp_path, monkeypatch, container):
    monkeypatch.setitem(limits.LIMITS, "unpacked bytes", 500)
    with pytest.raises(InputError, match="more than 500 unpacked bytes"):
        read(tmp_path, CONTAINERS[container]())


def test_json_objects_within_objects_and_absent_keys(tmp_path):
    rows = [{"home": {"rooms": i % 4 + 0.5}, "label": "ab"[i % 2]} for i in range(8)]
    dataset = read(tmp_path, "\n".join(map(json.dumps, [*rows, {"label": "a"}])))
    assert shown(dataset, "home.rooms")[-2:] == ["3.5", "(blank)"]


ARFF = """% a comment
@RELATION\tmy data
@attribute\tcount\tinteger [1,10]
@attribute 'post code' { 100, 200 , '3 00'} % nominal
@attribute day date "dd/MM/yy 'at' HH:mm"
@attribute label {a,b}
@data
1.5,100,"01/02/24 at 10:30",a % a remark
2\t200\t'03/02/24 at 11:30'\tb, {0.5}
?, '3 00', ?, a
{0 7, 2 '05/02/24 at 12:00', 3 b}
"""


def test_arff_as_its_specification_allows(tmp_path):
    dataset = read(tmp_path, ARFF, keep=["post code"])
    assert shown(dataset, "count") == ["1.5", "2", "(blank)", "7"]
    assert shown(dataset, "post code") == ["100", "200", "3 00", "100"]
    assert shown(dataset, "day")[:2] == ["2024-02-01 10:30", "2024-02-03 11:30"]
    assert kinds(dataset)["post code"] == "category" and "weights" in notes(dataset)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("1.5,100", "x,100", "line 8 .*'x' does not fit the numeric attribute 'count'"),
        ("1.5,100", "1.5,500", "line 8 .*'500' does not fit"),
        ("1.5,100", "1.5", "line 8 .*3 values for 4"),
        ("01/02/24", "2024-02-01", "line 8 .*date attribute"),
        ("'3 00', ?", "'3 00, ?", "line 10 .*quote is not closed"),
        ("{0 7", "{9 7", "line 11 .*index below 4"),
        ("\tinteger [1,10]", "", "line 3 .*a name and a type"),
        ("integer [1,10]", "relational", "line 3 .*'relational' is not supported"),
    ],
)
def test_faults_in_arff_are_named_by_line(tmp_path, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, ARFF.replace(old, new))


@pytest.mark.parametrize("values", [[10, 25, 70], ["10", "25", "70"]])
@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, stata])
def test_declared_categories_stay_categories(tmp_path, values, save):
    frame = BASE.assign(plan=pd.Categorical(values * 20))
    if save is stata:
        frame["plan"] = frame.plan.cat.rename_categories(str)
    assert shown(read(tmp_path, save(frame)), "plan")[:3] == ["10", "25", "70"]
    assert kinds(read(tmp_path, save(frame)))["plan"] == "category"


def test_digits_stored_as_text_are_codes(tmp_path):
    frame = BASE.assign(plan=["10", "25", "70", "10"] * 15)
    assert kinds(read(tmp_path, frame.to_parquet()))["plan"] == "category"
    assert kinds(read(tmp_path, frame))["plan"] == "number"


def test_parquet_bytes_uuids_and_durations(tmp_path):
    content = parquet(
        colour=[b"red", "grün".encode()] * 15,
        key=pa.array([uuid.UUID(int=7**40 + i).bytes for i in range(30)], pa.uuid()),
        wait=[timedelta(minutes=i % 7) for i in range(30)],
        label=[b"a", b"b", b"b"] * 10,
    )
    dataset = read(tmp_path, content)
    assert dataset.classes == ["a", "b"] and shown(dataset, "colour")[:2] == ["red", "grün"]
    assert list(kinds(dataset)) == ["colour", "wait"] and shown(dataset, "wait")[2] == "120"


def test_a_frames_types_are_declared_ones():
    frame = pd.DataFrame(
        {
            "code": pd.Categorical([7, None]),
            "count": pd.array([1, None], "Int64"),
            "boxed": pd.Series([1.125, None], dtype=object),
            "wait": pd.to_timedelta([90, None], "s"),
        }
    )
    code, count, boxed, wait = from_frame(frame).columns.values()
    assert cells.is_categorical(code) and cells.text(code).to_pylist() == ["7", ""]
    assert cells.is_numeric(count) and cells.is_numeric(boxed) and cells.is_timed(wait)


def test_typed_cells_of_a_spreadsheet(tmp_path):
    rows = [
        [1.125 + i, datetime(2024, 2, i + 1), time(7, i), timedelta(hours=30 + i), "ab"[i % 2]]
        for i in range(8)
    ]
    rows[1][0], rows[1][1] = "2,5", "13/02/2024"
    content = workbook([["size", "day", "start", "took", "label"], *rows])
    dataset = read(tmp_path, content, decimal="comma")
    assert shown(dataset, "size")[:2] == ["1.125", "2.5"]
    assert shown(dataset, "day")[:2] == ["2024-02-01", "2024-02-13"]
    assert (shown(dataset, "start")[1], shown(dataset, "took")[0]) == ("25260", "108000")


def test_merged_cells_are_filled_wherever_the_table_starts(tmp_path):
    book = openpyxl.Workbook()
    regions = ["region", *np.repeat(["North", "South"], 30)]
    for at, (region, row) in enumerate(zip(regions, ROWS, strict=True), 3):
        for column, cell in enumerate([region, *row], 2):
            book.active.cell(at, column, cell)
    book.active.merge_cells("B4:B33")
    book.active.merge_cells("B34:B63")
    book.save(out := io.BytesIO())
    assert shown(read(tmp_path, out.getvalue()), "region") == regions[1:]


def test_merged_cells_in_ods(tmp_path):
    dataset = read(tmp_path, (FIXTURES / "merged.ods").read_bytes())
    assert shown(dataset, "region") == ["North"] * 30 + ["South"] * 30


def test_a_hidden_sheet_is_read_only_when_named(tmp_path):
    content = workbook(ROWS[:21], ROWS, hidden=1)
    assert len(read(tmp_path, content).train.y) == 60
    assert [len(read(tmp_path, content, sheet=s).train.y) for s in ("sheet 0", 0)] == [20, 20]
    with pytest.raises(InputError, match=r"no sheet 'x' \(data.sheet\).*'sheet 1'"):
        read(tmp_path, content, sheet="x")


def labelled(first, second, encoding):
    return BASE.assign(label=[first, second] * 30).to_csv(index=False).encode(encoding)


@pytest.mark.parametrize(
    ("words", "encoding"),
    [
        (["是", "否"], "gb18030"),
        (["합격", "불합격"], "cp949"),
        (["はい", "いいえ"], "cp932"),
        (["正常", "異常"], "big5"),
        (["да", "нет"], "cp1251"),
        (["España", "México"], "cp1252"),
        (["mężczyzna", "kobieta"], "cp1250"),
    ],
)
def test_short_files_in_a_code_page(tmp_path, words, encoding):
    dataset = read(tmp_path, labelled(*words, encoding))
    assert set(dataset.classes) == set(words) and f"decoded as {encoding}" in notes(dataset)


@pytest.mark.parametrize("words", [["£12.50", "£3.10"], ["free", "Price (£)"]])
def test_an_uncertain_encoding_is_asked_for(tmp_path, words):
    content = labelled(*words, "cp1252")
    with pytest.raises(InputError, match=r"data\.encoding"):
        read(tmp_path, content)
    assert read(tmp_path, content, encoding="windows-1252").classes == words
    with pytest.raises(InputError, match=r"not text in utf-8.*data\.encoding"):
        read(tmp_path, content, encoding="utf-8")


def test_init_makes_the_workspace_in_which_a_doubt_can_be_settled(tmp_path):
    (tmp_path / "t.csv").write_bytes(labelled("£12.50", "£3.10", "cp1252"))
    made = sh(tmp_path, "separatrix", "init", "new", "--data", "t.csv", "--label", "label")
    assert "data.encoding" in made.stderr and (tmp_path / "new/params.yaml").exists()
