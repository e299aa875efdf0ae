"""Free text becomes a few honest inputs, and gives nothing private away."""

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC
from support import QUICK, SHARED, build, needs_shared, notes, prepared
from tables import kinds, new_rows, saved, with_column

from separatrix import load
from separatrix.encoding import terms, text_fit
from separatrix.records.notes import TellingWords

LATIN = "abcdefghijklmnoprstuvw"
CHINESE = "".join(map(chr, range(0x4E00, 0x5000)))


def corpus(rows=400, classes=2, length=12, topical=2, letters=LATIN, blank=" ", seed=0):
    """Common words at random, and a few from the ten that belong to the row's class."""
    rng = np.random.default_rng(seed)
    size = 5 if blank else 2
    words = np.array(["".join(rng.choice(list(letters), size)) for _ in range(500 + 10 * classes)])
    y = rng.integers(classes, size=rows)
    own = 500 + 10 * y[:, None] + rng.integers(10, size=(rows, topical))
    picks = rng.permuted(np.hstack([own, rng.integers(500, size=(rows, length - topical))]), axis=1)
    frame = pd.DataFrame({"said": list(map(blank.join, words[picks])), "label": y})
    frame.attrs["topics"] = words[500:].reshape(classes, 10).tolist()
    return frame


def prepare(folder, frame, **options):
    return prepared(saved(folder / "t.csv", frame), **options)


def accuracy(dataset):
    model = LogisticRegression(max_iter=500).fit(dataset.train.x, dataset.train.y)
    return model.score(dataset.test.x, dataset.test.y)


def peer_accuracy(dataset, texts, **options):
    train, test = dataset.train, dataset.test
    vectorizer = TfidfVectorizer(**options)
    svm = LinearSVC().fit(vectorizer.fit_transform(texts[train.row - 1]), train.y)
    return svm.score(vectorizer.transform(texts[test.row - 1]), test.y)


@pytest.mark.parametrize(
    ("shape", "peer"),
    [
        ({}, {}),
        ({"rows": 1000, "classes": 20}, {}),
        ({"rows": 300, "length": 1000, "topical": 8}, {}),
        ({"letters": "w0123456789"}, {}),
        ({"letters": "กขคงจฉชซญดตถทนบปผพฟมยรลวสหอ", "blank": "", "length": 20, "topical": 6}, {}),
        ({"letters": "абвгдежзиклмнопрст"}, {}),
        ({"letters": CHINESE, "blank": ""}, {"analyzer": "char", "ngram_range": (1, 2)}),
    ],
    ids=["messages", "many classes", "documents", "with digits", "Thai", "Cyrillic", "Chinese"],
)
def test_as_good_as_a_linear_svm_on_tf_idf(tmp_path, shape, peer):
    frame = corpus(**shape)
    dataset = prepare(tmp_path, frame)
    assert accuracy(dataset) >= max(peer_accuracy(dataset, frame.said, **peer) - 0.015, 0.9)


@needs_shared
def test_real_messages():
    path = SHARED / "text/sms_spam.csv.gz"
    dataset = prepared(path, "type")
    assert accuracy(dataset) >= peer_accuracy(dataset, pd.read_csv(path).text)


def test_word_weights_are_scikit_learns(tmp_path):
    texts = corpus(60).said.tolist()
    found, x = text_fit._vectorised(texts, 2)
    ours = x[:, found.hashes >> terms.BITS == terms.WORDS]
    theirs = TfidfVectorizer(min_df=2, sublinear_tf=True).fit_transform(texts)
    assert (ours @ ours.T).toarray() == pytest.approx((theirs @ theirs.T).toarray(), abs=1e-5)


@pytest.mark.parametrize("copies", [1, 4])
def test_random_labels_give_no_scores(tmp_path, copies):
    frame = pd.concat([corpus(200, topical=0)] * copies)
    dataset = prepare(tmp_path, frame)
    assert [f.name for f in dataset.features] == ["said (log length)"]
    assert "no better than chance" in notes(dataset) and "pull toward" not in notes(dataset)


@pytest.mark.parametrize("copies", [1, 4])
def test_a_score_has_not_seen_its_rows_label(tmp_path, copies):
    """Half of the texts tell their class, so scores are used. On the others they must be chance."""
    frame = pd.concat([corpus(300), corpus(300, topical=0, seed=1)] * copies, ignore_index=True)
    train = prepare(tmp_path, frame).train
    right, telling = (train.x[:, 0] > 0) == train.y, (train.row - 1) % 600 < 300
    assert right[telling].mean() > 0.85 and right[~telling].mean() < 0.6


@pytest.mark.parametrize("filler", ["", "no comment"])
def test_a_text_that_most_rows_lack_is_still_learned_from(tmp_path, filler):
    frame = corpus(1000).assign(size=np.arange(1000) % 97 / 7)
    frame.loc[300:, "said"] = filler
    train = prepare(tmp_path, frame).train
    assert ((train.x[:, 0] > 0) == train.y)[train.row <= 300].mean() > 0.85


def test_with_a_time_split_no_score_has_seen_a_later_label(tmp_path):
    frame = corpus().assign(day=np.arange(400))
    flipped = frame.assign(label=np.where(frame.day > 290, 1 - frame.label, frame.label))
    before, after = (
        prepare(tmp_path, f, split={"time": "day"}, scale="none") for f in (frame, flipped)
    )
    assert np.array_equal(before.train.x, after.train.x)


def test_test_rows_teach_nothing(tmp_path):
    frame = corpus().assign(day=np.arange(400))
    changed = frame.copy()
    changed.loc[330:, ["said", "label"]] = ["quite another text than before", 0]
    before, after = (prepare(tmp_path, f, split={"time": "day"}) for f in (frame, changed))
    assert np.array_equal(before.train.x, after.train.x)
    assert np.array_equal(*(d.schema.recipe.texts[0].weights for d in (before, after)))


def test_a_table_beyond_the_limits_is_learned_from_in_part(tmp_path, monkeypatch):
    monkeypatch.setattr(terms, "BATCH_CHARACTERS", 2000)
    monkeypatch.setattr(text_fit, "MAX_ENTRIES", 80_000)
    monkeypatch.setattr(text_fit, "MAX_TERMS", 3000)
    dataset = prepare(tmp_path, corpus(800))
    assert len(dataset.schema.recipe.texts[0].terms.hashes) == 3000 and accuracy(dataset) > 0.9
    assert np.mean((dataset.train.x[:, 0] > 0) == dataset.train.y) > 0.9


def test_new_texts_are_scored_alone_and_strange_ones_are_counted(tmp_path):
    frame = corpus()
    dataset = prepare(tmp_path, frame)
    rows = frame.iloc[dataset.test.row - 1]
    assert np.array_equal(new_rows(dataset, tmp_path, rows)[0], dataset.test.x)
    odd = pd.DataFrame({"said": [rows.said.iloc[3], "", "ένα άλλο κείμενο"], "other": 1})
    x, unfamiliar, said = new_rows(dataset, tmp_path, odd)
    assert np.array_equal(x[0], dataset.test.x[3]) and unfamiliar.tolist() == [False, True, True]
    assert "no word known from training: 1" in said and "blank in 'said'" in said


def test_only_common_plain_words_are_shown(tmp_path):
    frame = corpus(600)
    frame.loc[frame.label == 1, "said"] += " Kowalski 07700900123 ann@example.org x9"
    frame.loc[frame.index[frame.label == 1][:15], "said"] += " zebediah"
    shown = [
        note for note in prepare(tmp_path, frame).facts.notes if isinstance(note, TellingWords)
    ]
    assert [note.toward for note in shown] == ["0", "1"]
    assert all(set(n.words) <= set(t) for n, t in zip(shown, frame.attrs["topics"], strict=True))


SURNAMES = [word.title() for word in corpus(60).said[:60].str[:5]]


@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("passenger", "{0}, Mrs. John {0} (Florence Briggs)"),
        ("full_name", "maria {0} de la cruz y vega"),
        ("where", "12 Upper {0} Road, Little {0}"),
        ("key", "{1}a3f 9c1d {1}7ab 12ff e{1}"),
        ("remark", "Rang us about bill number {1}."),
        ("mail", "{0}@example.org"),
    ],
)
def test_names_and_identifiers_stay_out(tmp_path, name, layout):
    cells = [layout.format(surname, at) for at, surname in enumerate(SURNAMES)]
    assert name not in kinds(with_column(tmp_path, cells, name))
    assert kinds(with_column(tmp_path, cells, name, types={name: "text"}))[name] == "text"


def test_text_can_be_left_out_as_in_an_upgraded_workspace(tmp_path):
    dataset = with_column(tmp_path, corpus(60).said, text=False)
    assert "cell" not in kinds(dataset) and "data.text is false" in notes(dataset)


def test_the_whole_pipeline_with_text_beside_a_number(tmp_path):
    frame = corpus(300, classes=3).assign(size=np.arange(300) % 17 / 3)
    build(tmp_path, QUICK | {"data.path": saved(tmp_path / "t.csv", frame)})
    predicted = load(tmp_path).predict(corpus(300, classes=3).assign(size=1.0)).prediction
    assert (predicted == frame.label.astype(str)).mean() > 0.95
    written = "".join(path.read_text() for path in (tmp_path / "reports").glob("*.*"))
    assert "pull toward" in written and not any(text in written for text in frame.said)
