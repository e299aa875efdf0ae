"""Users' names and values: as typed, and told apart when they must be cut."""

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import CASES, prepared
from tables import shown

from separatrix.core.errors import quoted
from separatrix.render.labels import told_apart, width

PLANS = [
    "Personal basic monthly",
    "Personal plus monthly",
    "Business plan monthly",
    "Business plus monthly",
]


def test_names_that_differ_in_the_middle_keep_the_part_that_differs():
    labels = told_apart(
        [f"How satisfied are you with the {w} of our service?" for w in ("price", "speed")], 20
    )
    assert "price" in labels[0] and "speed" in labels[1]
    assert told_apart(PLANS, 24) == PLANS


@given(
    st.lists(
        st.text("ab 猫_", max_size=12).map(lambda middle: f"{'x' * 15}{middle}{'y' * 15}"),
        unique=True,
    ),
    st.integers(12, 40),
)
def test_no_two_labels_are_alike_or_too_wide(names, limit):
    labels = told_apart(names, limit)
    assert len(set(labels)) == len(names) and all(width(label) <= limit + 1 for label in labels)


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("می‌ماند", "'\u2068می‌ماند\u2069'"),
        ("क्‍ष 50\u00a0000", "'क्‍ष 50\u00a0000'"),
        ("a\nb\x1b[0m", r"'a\nb\x1b[0m'"),
        ("a\u202eb\u2069", r"'a\u202eb\u2069'"),
    ],
)
def test_only_what_would_disturb_the_sentence_is_escaped_or_fenced_off(name, written):
    assert quoted(name) == written


@pytest.mark.parametrize("column", ["property_value", "balance", "rate", "opened", "plan"])
def test_values_come_back_from_the_inputs_as_in_the_file(column):
    dataset = prepared(CASES / "loans.csv", "decision")
    cells = pd.read_csv(CASES / "loans.csv", dtype=str)[column].iloc[dataset.train.row - 1]
    expected = cells.fillna("(blank)").str.replace(r"\.0+$|(?<=\.\d)0$| 00:00$", "", regex=True)
    assert shown(dataset, column) == expected.tolist()
