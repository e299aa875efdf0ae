"""Text columns: accuracy beside TF-IDF with LinearSVC, honesty on random labels, and memory."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from harness import header, process, row
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC
from sources import FOLDER
from support import build, lay_out, prepared, trained

from separatrix import load
from separatrix.assess.cross_validation import cross_validate
from separatrix.records import store
from separatrix.records.dataset import Dataset


def _messages():
    path = next(FOLDER.rglob("sms_spam.csv.gz"), None)
    return path or sys.exit(f"This part needs sms_spam.csv.gz in {FOLDER}: see sources.tsv.")


def accuracy(folder, paths=()):
    """Each table has the column `text`, and one other that holds the label."""
    header("Table", "Rows", "Classes", "Recommended", "Its accuracy", "TF-IDF with LinearSVC")
    for path in map(Path, paths or [_messages()]):
        frame, root = pd.read_csv(path, keep_default_na=False), Path(folder) / path.name
        label = frame.columns.drop("text")[0]
        root.mkdir()
        metrics, _ = build(root, {"data.path": path.resolve(), "data.label": label})
        dataset, best = store.load(root / store.PREPARED, Dataset), load(root).recommended
        vectorizer, train, test = TfidfVectorizer(), dataset.train, dataset.test
        svm = LinearSVC().fit(vectorizer.fit_transform(frame.text[train.row - 1]), train.y)
        peer = svm.score(vectorizer.transform(frame.text[test.row - 1]), test.y)
        scores = (f"{score:.1%}" for score in (metrics[best]["test_accuracy"], peer))
        row(path.name, len(frame), len(dataset.classes), best, *scores)


def random_labels(folder, tables=20):
    messages, path = pd.read_csv(_messages()).text.drop_duplicates(), Path(folder) / "random.csv"
    header("Copies of each message", "Tables with scores", "Folds", "Test rows")
    for copies in (1, 4):
        results = []
        for seed in range(tables):
            texts = messages.sample(1000 // copies, random_state=seed)
            labels = np.random.default_rng(seed).permutation(len(texts)) % 2
            frame = pd.DataFrame({"text": texts, "label": labels})
            pd.concat([frame] * copies).to_csv(path, index=False)
            dataset = prepared(path)
            fit = trained("perceptron", dataset)
            folds = cross_validate(fit, dataset.train).score
            tested = np.mean(fit.model.predict(dataset.test.x) == dataset.test.y)
            results.append([len(dataset.features) > 1, folds, tested])
        scored, folds, tested = np.transpose(results)
        row(
            copies, f"{scored.sum():.0f} of {tables}", f"{folds.mean():.1%}", f"{tested.mean():.1%}"
        )


def write_documents(path, rows, length=1000, vocabulary=50_000, classes=20):
    """Words by Zipf's law from made-up ones, and a few from the class's own 200."""
    rng = np.random.default_rng(0)
    letters = np.array(list("etaoinshrdlucmfw"))
    sizes = (
        2 + (np.log(np.arange(vocabulary) + 2) / 2).astype(int) + rng.integers(2, size=vocabulary)
    )
    words = np.array(["".join(rng.choice(letters, size)) for size in sizes], object)
    shares = np.cumsum(1 / np.arange(1, len(words) + 1))
    topics = rng.integers(200, 20_000, (classes, 200))
    with path.open("w") as file:
        file.write("text,label\n")
        for label in rng.integers(classes, size=rows):
            picks = np.searchsorted(shares / shares[-1], rng.random(length))
            picks[:8] = rng.choice(topics[label], 8)
            file.write(f"{' '.join(words[rng.permutation(picks)])},{label}\n")


def large(folder):
    root = lay_out(Path(folder), {"data.path": "documents.csv"})
    write_documents(root / "documents.csv", 100_000)
    usage = process(sys.executable, "stages/prepare.py", cwd=root)
    header("prepare on", "Seconds", "Peak MB")
    row("100,000 documents of 1,000 words", usage.seconds, usage.megabytes)
