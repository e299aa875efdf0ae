"""Cells are read for what they mean, and the settings override every guess."""

import numpy as np
import pandas as pd
import pytest
from support import notes
from tables import base, kinds, read, same, shown, with_column

from separatrix.core.errors import InputError

AT = np.arange(60)
SIZES = AT * 37 % 53 + 1.5
DAYS = pd.date_range("2023-01-14 09:05:07", periods=60, freq="277h")


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("zip", ["15855", "94577", "26753"], "category"),
        ("storeCode", ["101", "205", "977"], "category"),
        ("area", ["02134", "94577", "26753"], "category"),
        ("diagnosis", ["401.9", "428.0", "414.01", "486", "250.1", "V57.89"], "category"),
        ("drive", ["2WD", "4WD"], "category"),
        ("children", ["0", "1", "2", "3+"], "category"),
        ("glucose", [">200", ">300", "100"], "category"),
        ("place", ["1st", "2nd", "3rd"], "category"),
        ("answer", ["I will surely buy it again.", "I would never buy it again."], "category"),
        ("area", [str(11818 + 7919 * i) for i in range(10)], "category"),
        ("salary", [str(21000 + 2500 * i) for i in range(10)], "number"),
        ("revenue_per_day", [str(21000 + 503 * i) for i in range(60)], "number"),
        ("contact", [f"+44 207 946 {i * 13:03}" for i in range(60)], None),
        ("price", ["15855", "94577", "26753"], "number"),
        ("lines_of_code", ["120", "4500", "88000"], "number"),
        ("padded", [f"{i * 17:05}" for i in range(60)], "number"),
        ("Reynolds number", [str(900 + i * 7919 % 7001) for i in range(60)], "number"),
        ("Order number", [str(900 + i * 7919 % 7001) for i in range(60)], None),
    ],
)
def test_codes_are_told_from_quantities(tmp_path, name, values, kind):
    assert kinds(with_column(tmp_path, np.resize(values, 60), name)).get(name) == kind


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["12.5 kg", "3kg", "500 g", "7"], [12.5, 3, 0.5, 7]),
        (["1,5 m²", "20 m²"], [1.5, 20]),
        (["USD 1,200.50", "$3"], [1200.5, 3]),
        (["$1.2M", "$950K", "$12.5"], [1_200_000, 950_000, 12.5]),
        (["0:44:21", "1:00:00", "44:21", "1 day, 0:00:01"], [2661, 3600, 2661, 86401]),
        (["9:30 AM", "12:15 am", "1:00 PM"], [34200, 900, 46800]),
        (["1h 30m", "2h", "PT2H15M"], [1.5, 2, 2.25]),
        (["5'6\"", "6 ft 3 in"], [5.5, 6.25]),
        (["<0.3", "0.41", ">4", "≤ 2"], [0.3, 0.41, 4, 2]),
        (["8%", "20%", "0.15"], [8, 20, 15]),
    ],
)
def test_measures(tmp_path, cells, values):
    dataset = with_column(tmp_path, np.resize(cells, 60))
    assert list(map(float, shown(dataset, "cell")[: len(values)])) == pytest.approx(values, 1e-12)


def test_thousands_points_beside_hundreds(tmp_path):
    rents = 600 + AT * 37 % 53 * 40
    frame = pd.DataFrame(
        {"rent": [f"{r:,}".replace(",", ".") for r in rents], "label": base().label}
    )
    assert shown(read(tmp_path, frame.to_csv(sep=";", index=False)), "rent") == list(
        map(str, rents)
    )
    with pytest.raises(InputError, match=r"'1.588' could be 1588 or 1.588. Set data.decimal"):
        read(tmp_path, "rent;label\n600;a\n1.588;b\n")


@pytest.mark.parametrize("mark", [-999, 9999, -99.9, -1])
def test_a_number_that_stands_for_missing(tmp_path, mark):
    marked = np.where(AT % 7, SIZES, mark)
    assert same(
        with_column(tmp_path, marked), with_column(tmp_path, np.where(AT % 7, SIZES, np.nan))
    )
    assert shown(with_column(tmp_path, marked, missing=[]), "cell")[0] == str(mark)


@pytest.mark.parametrize(("others", "value"), [(SIZES * 10, 999), (AT % 23, -1), (AT % 3 - 1, -1)])
def test_such_numbers_among_their_like_are_values(tmp_path, others, value):
    assert shown(with_column(tmp_path, np.where(AT % 7, others, value)), "cell")[0] == str(value)


@pytest.mark.parametrize("save", [pd.DataFrame.to_parquet, lambda frame: frame])
def test_listed_marks_are_missing_in_every_column(tmp_path, save):
    frame = base().assign(size=np.where(AT % 7, SIZES, -1.0), town=["x", "y", "unknown", "x"] * 15)
    frame.loc[59, "label"] = "unknown"
    dataset = read(tmp_path, save(frame), missing=[-1, "unknown"])
    assert shown(dataset, "size")[0] == shown(dataset, "town")[2] == "(blank)"
    assert dataset.classes == ["no", "yes"]


@pytest.mark.parametrize(
    "layout",
    [
        "%Y/%m/%d %I:%M:%S %p EST",
        "%A, %B %d, %Y %H:%M:%S",
        "%d%b%Y:%H:%M:%S",
        "%a %b %d %H:%M:%S +0000 %Y",
        "%Y年%m月%d日 %H:%M:%S",
        "%Y%m%dT%H%M%S",
        "%d-%b-%y %H:%M:%S",
    ],
)
def test_dates_in_more_layouts(tmp_path, layout):
    assert same(with_column(tmp_path, DAYS.strftime(layout)), with_column(tmp_path, DAYS))


def test_serial_numbers_as_dates(tmp_path):
    serials = ((DAYS - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1)).map("{:.6f}".format)
    mixed = np.where(AT % 2, serials, DAYS.strftime("%d/%m/%Y %H:%M:%S"))
    clean = with_column(tmp_path, DAYS)
    assert same(with_column(tmp_path, mixed), clean)
    assert same(with_column(tmp_path, serials, "order_date"), clean)
    assert same(with_column(tmp_path, serials, types={"cell": "date"}), clean)
    assert kinds(with_column(tmp_path, serials))["cell"] == "number"


@pytest.mark.parametrize(("name", "first"), [("cell", 1945), ("born", 1925), ("expires", 2025)])
def test_two_digit_years_stay_in_one_run(tmp_path, name, first):
    years = first + AT % (60 if first == 1945 else 20)
    dataset = with_column(tmp_path, [f"10/18/{year % 100:02}" for year in years], name)
    assert shown(dataset, name) == [f"{year}-10-18" for year in years]


def test_stated_types(tmp_path):
    frame = base().assign(zip=["02134", "94577", "26753", "11111"] * 15, word="x")
    dataset = read(tmp_path, frame, types={"zip": "number", "2": "category"})
    assert "Read as numbers: 'age', 'spend', 'zip'. Read as categories: 'rating'" in notes(dataset)
    with pytest.raises(InputError, match=r"data\.types is"):
        read(tmp_path, frame, types={"zip": "number", 2: "category"})
    for types, message in (
        ({"word": "date"}, "no cell that reads as a date"),
        ({"z": "text"}, "'z'"),
    ):
        with pytest.raises(InputError, match=f"{message}.*data.types"):
            read(tmp_path, frame, types=types)


@pytest.mark.parametrize(
    ("spellings", "count"),
    [
        (["Yes", "yes", "YES", "No", "no", "NO"], 2),
        (["New York", "NEW YORK", "ny", "NY"], 2),
        (["M", "m", "F", "f"], 2),
        (["AA", "Aa", "aa"], 3),
        (["AABB", "aabb", "Aabb"], 3),
        (["A", "a", "Y", "y"], 4),
        (["Co", "CO", "mW", "MW"], 4),
    ],
)
def test_letter_case_counts_only_where_it_has_a_meaning(tmp_path, spellings, count):
    cells = np.resize(spellings, 60)
    assert len(with_column(tmp_path, cells, "label").classes) == count
    assert len(set(shown(with_column(tmp_path, cells), "cell"))) == count


def test_na_as_a_label(tmp_path):
    def classes(*labels, **data):
        return with_column(tmp_path, np.resize(labels, 60), "label", **data).classes

    assert classes(*["cat", "dog"] * 4, "NA") == ["cat", "dog"]
    assert classes("yes", "no", "NA") == ["no", "yes"]
    assert classes(*["cat", "dog"] * 4, "NA", missing=[]) == ["cat", "dog", "NA"]
    assert classes(*["mild", "severe"] * 4, "None") == ["mild", "None", "severe"]
    assert classes("EU", "NA", "APAC") == ["APAC", "EU", "NA"]
    with pytest.raises(InputError, match=r"'NA' in 6 rows.*data\.missing"):
        classes(*["ZA", "BW"] * 4, "NA")
