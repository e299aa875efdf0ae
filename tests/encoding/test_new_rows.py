"""A new file is held to the training table: the same meaning, whatever the spelling."""

import numpy as np
import pandas as pd
import pytest
from tables import base, new_rows, read, shown, workbook

from separatrix.core.errors import InputError

AT = np.arange(60)
SHARES = AT * 7 % 47 + 2
SECONDS = pd.Series(AT * 431 % 3000 + 60)
TIMES = pd.date_range("1965-03-14 09:05", periods=60, freq="5h")
TRUTHS = AT % 4 == 0


def table(cells, name="cell"):
    return pd.DataFrame({name: cells, "x": AT % 7, "label": base().label})


def sheet(cells):
    return workbook([["cell", "x"], *zip(cells, (AT % 7).tolist(), strict=True)])


def clock(layout):
    return pd.to_datetime(SECONDS, unit="s").dt.strftime(layout)


SPELLINGS = {
    "per cents as a sheet's fractions": ([f"{s}%" for s in SHARES], sheet((SHARES / 100).tolist())),
    "per cents without their sign": ([f"{s}%" for s in SHARES], table(SHARES)),
    "fractions as per cents": (SHARES / 100, table([f"{s}%" for s in SHARES])),
    "kilograms as grams": ([f"{s} kg" for s in SHARES], table([f"{s}000 g" for s in SHARES])),
    "durations without hours": (clock("%H:%M:%S"), table(clock("%M:%S"))),
    "durations as fractions of a day": (clock("%H:%M:%S"), table(SECONDS / 86400)),
    "decimal commas, then a sheet": (
        [f"{s},125" for s in SHARES[:-1]] + ["2,5"],
        sheet([*(SHARES[:-1] + 0.125).tolist(), 2.5]),
    ),
    "points, then commas": (SHARES + 0.125, table([f"{s},125" for s in SHARES])),
    "whole numbers, then thousands points": (SHARES + 1000, table([f"1.{s:03}" for s in SHARES])),
    "truths as digits": (TRUTHS, table(TRUTHS.astype(int))),
    "truths as words": (np.where(TRUTHS, "Y", "N"), table(np.where(TRUTHS, "TRUE", "FALSE"))),
    "digits as truths": (TRUTHS.astype(int), table(TRUTHS)),
    "codes without their zeros": (["02134", "94577", "00501"] * 20, sheet([2134, 94577, 501] * 20)),
    "times with a zone": (TIMES, table(TIMES.strftime("%Y-%m-%dT%H:%M-08:00"))),
    "times in another zone": (
        TIMES.strftime("%Y-%m-%d %H:%M+01:00"),
        table((TIMES - pd.Timedelta(hours=1)).tz_localize("UTC")).to_parquet(),
    ),
    "times without their zone": (TIMES.strftime("%Y-%m-%d %H:%M EST"), table(TIMES)),
    "serial dates": (TIMES, table((TIMES - pd.Timestamp("1899-12-30")) / pd.Timedelta(days=1))),
    "short years": (TIMES, table(TIMES.strftime("%m/%d/%y %H:%M"))),
    "a name in other letters": (SHARES, table(SHARES, " CELL ")),
    "a sentinel as a blank": (
        np.where(TRUTHS, -999, SHARES),
        table(np.where(TRUTHS, np.nan, SHARES)),
    ),
    "curly apostrophes": (
        np.where(TRUTHS, "don't know", "sure"),
        table(np.where(TRUTHS, "don’t know", "sure")),
    ),
    "NA as a blank": (["m", "f", "NA", "f"] * 15, table(["m", "f", "", "f"] * 15)),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_another_spelling_gives_the_same_inputs(tmp_path, spelling):
    trained, given = SPELLINGS[spelling]
    dataset = read(tmp_path, table(trained))
    x, unfamiliar, _ = new_rows(dataset, tmp_path, given)
    assert dataset.features[0].column == "cell"
    assert x == pytest.approx(dataset.train.x, abs=1e-9) and not unfamiliar.any()


def test_a_lone_row_is_read_as_it_is_among_others(tmp_path):
    dataset = read(tmp_path, table(np.round(np.geomspace(1.5, 9000, 60), 2)))
    assert shown(dataset, "cell", new_rows(dataset, tmp_path, "cell,x\n2.345,1\n")[0]) == ["2.345"]


TOWNS = [f"town {i % 35}" if i % 2 else "capital" for i in range(140)]


@pytest.mark.parametrize(
    ("trained", "given", "note"),
    [
        (SHARES, "", "blank in 'cell'"),
        (["NA", "ZA", "BW"] * 20, "", "blank in 'cell'"),
        (["None", "Some", "Many"] * 20, "", "blank in 'cell'"),
        (TOWNS, "Atlantis", "no training row has"),
        (["N", "S", "E"] * 20, "0", "no training row has"),
        (["AA", "Aa", "aa"] * 20, "aA", "no training row has"),
        ([f"{s} kg" for s in SHARES], "3 km", "another unit"),
        ([f"${s}" for s in SHARES], "€3", "another unit"),
    ],
)
def test_what_cannot_be_matched_is_counted_and_unfamiliar(tmp_path, trained, given, note):
    dataset = read(tmp_path, base(len(trained)).assign(cell=trained))
    rows = base(len(trained)).assign(cell=[given, *trained[1:]])
    _, unfamiliar, said = new_rows(dataset, tmp_path, rows)
    assert np.flatnonzero(unfamiliar).tolist() == [0] and note in said and said.endswith(": 1.")


def test_a_column_that_had_some_blanks_and_now_has_nothing_else(tmp_path):
    rows = table(np.where(TRUTHS, np.nan, SHARES))
    dataset = read(tmp_path, rows)
    assert new_rows(dataset, tmp_path, rows)[2] == ""
    assert "blank in 'cell'" in new_rows(dataset, tmp_path, rows.assign(cell=""))[2]


@pytest.mark.parametrize("names", ["cell,cell", "Cell,CELL"])
def test_two_columns_of_one_name_are_refused(tmp_path, names):
    dataset = read(tmp_path, table(SHARES))
    with pytest.raises(InputError, match="2 different columns are called 'cell'"):
        new_rows(dataset, tmp_path, f"{names},x\n1,2,3\n")


def test_libsvm_indices_from_the_other_start(tmp_path):
    def lines(first):
        return "".join(f"{i % 2} {first}:{i / 7} {first + 1}:{i % 5 / 3}\n" for i in range(30))

    dataset = read(tmp_path, lines(1), 0)
    assert np.array_equal(new_rows(dataset, tmp_path, lines(0))[0], dataset.train.x)
    with pytest.raises(InputError, match="seem to start at 1"):
        new_rows(read(tmp_path, lines(0), 0), tmp_path, lines(1))


def test_the_training_files_encoding_settles_a_doubt_but_does_not_override_utf8(tmp_path):
    rows = table(["£12 plan", "£3 plan", "free"] * 20).to_csv(index=False)
    dataset = read(tmp_path, rows.encode("cp1252"), encoding="cp1252")
    for encoding in ("cp1252", "utf-8"):
        assert np.array_equal(
            new_rows(dataset, tmp_path, rows.encode(encoding))[0], dataset.train.x
        )
