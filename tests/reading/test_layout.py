"""Rows that are not data are left out and named. Rows that are data stay."""

import pandas as pd
import pytest
from support import notes
from tables import base, new_rows, read, same, workbook

from separatrix.core.errors import InputError
from separatrix.reading import source

BASE = base().assign(shop=["Total", "Esso", "Shell", "Total"] * 15)[
    ["shop", "age", "spend", "rating", "label"]
]
HEADER, *LINES = BASE.to_csv(index=False).splitlines()


def sums(name, rows=BASE):
    return f"{name},{rows.age.sum()},{rows.spend.sum()},{rows.rating.sum()},"


ASIDES = {
    "questions": ([HEADER, "Where?,How old?,How much?,Rate us,Left?", *LINES], "headings"),
    "types": ([HEADER, "d,c,c,d,d", ",,,,class", *LINES], "under the header, left out: 2"),
    "units": ([HEADER, ",years,EUR,,", *LINES], "units"),
    "rule": ([HEADER, "----,---,-----,------,-----", *LINES], "under the header"),
    "groups above": (["Who,Who,Money,Money,Outcome", HEADER, *LINES], "above the table"),
    "repeated header": ([HEADER, *LINES[:30], HEADER, *LINES[30:]], "repeat the header"),
    "pasted files": ([HEADER, *LINES[:9], "\ufeff" + HEADER, *LINES[9:]], "repeat the header"),
    "total": ([HEADER, *LINES, sums("Grand total") + "20"], "totals ('total')"),
    "unmarked total": ([HEADER, *LINES, sums("") + "20"], "totals"),
    "subtotals": (
        [HEADER, *LINES[:30], sums("Subtotal", BASE[:30]), *LINES[30:], sums("Total")],
        "left out: 2",
    ),
    "row count": ([HEADER, *LINES, "", "(60 rows affected)"], "below the table"),
    "footnote": (
        [HEADER, *LINES, sums("Summe"), ",,,,", "Source: a survey,,,,"],
        "below the table",
    ),
    "code fence": (["```csv", HEADER, *LINES, "```"], "below the table"),
}


@pytest.mark.parametrize("aside", ASIDES)
def test_asides_are_passed_over_in_training_and_in_new_files(tmp_path, aside):
    lines, note = ASIDES[aside]
    clean, dataset = read(tmp_path, BASE), read(tmp_path, "\n".join(lines))
    assert len(clean.train.y) == 60 and same(dataset, clean) and note in notes(dataset)
    x, _, said = new_rows(clean, tmp_path, "\n".join(lines))
    assert x.tolist() == clean.train.x.tolist() and note in said


def test_asides_in_a_spreadsheet(tmp_path):
    header, *rows = [list(BASE), *BASE.to_numpy().tolist()]
    total = ["Total", BASE.age.sum(), BASE.spend.sum()]
    content = workbook([header, [None, "years", "EUR"], *rows[:9], [], header, *rows[9:], total])
    assert same(read(tmp_path, content), read(tmp_path, BASE))


def test_a_total_is_found_when_the_file_comes_in_batches(tmp_path, monkeypatch):
    clean = read(tmp_path, BASE)
    monkeypatch.setattr(source, "BATCH_CELLS", 5 * 12)
    assert len(new_rows(clean, tmp_path, "\n".join([HEADER, *LINES, sums("Total")]))[0]) == 60


@pytest.mark.parametrize("odd", ["Total,unknown,2.5,3,no", "Agip,900,800,3,maybe", "Esso,,,,"])
@pytest.mark.parametrize("first", [True, False])
def test_an_odd_row_of_data_is_kept(tmp_path, odd, first):
    lines = [HEADER, odd, *LINES] if first else [HEADER, *LINES, odd]
    assert len(new_rows(read(tmp_path, BASE), tmp_path, "\n".join(lines))[0]) == 61


def test_a_last_message_that_looks_like_a_footnote_is_kept(tmp_path):
    words = ["we like it here", "they do not like it", "so it goes on"]
    dataset = read(tmp_path, pd.DataFrame({"answer": words * 20, "label": base().label}))
    content = "answer,label\n" + "".join(f"{w},\n" for w in words * 3) + "Note: this is a row,\n"
    assert len(new_rows(dataset, tmp_path, content)[0]) == 10


def test_a_sentence_amid_the_rows_is_an_error(tmp_path):
    with pytest.raises(InputError, match="line 32 has 1 cells"):
        read(tmp_path, "\n".join([HEADER, *LINES[:30], "and so on", *LINES[30:]]))
