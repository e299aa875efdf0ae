"""Does the verdict keep its promises? Simulated tables, through the real search."""

from pathlib import Path

import numpy as np
import pandas as pd
from harness import header, row
from support import FAMILIES, prepared, trained, verdict_on

from separatrix.assess.scores import accuracy_interval

# Rows, columns and class shares; few shapes, so that each compiles once.
SHAPES = (60, 4, [0.5, 0.5]), (150, 8, [0.4, 0.3, 0.3]), (250, 3, [0.9, 0.1]), (250, 3, [0.5, 0.5])
PEOPLE, VISITS = 60, 5


def fitted(folder, frame, seed, **sections):
    frame.to_csv(Path(folder) / "t.csv", index=False)
    dataset = prepared(Path(folder) / "t.csv", seed=seed)
    models = {name: trained(name, dataset, seed=seed, **sections) for name in FAMILIES}
    return dataset, models, verdict_on(dataset, models)


def frame_of(x, y):
    return pd.DataFrame(x).add_prefix("x").assign(label=y)


def noise(rng, rows, width, shares):
    return frame_of(rng.normal(size=(rows, width)), rng.choice(len(shares), rows, p=shares))


def visits(rng, people):
    """Several rows for each of these, a little apart, under an identifier."""
    frame = people.loc[people.index.repeat(VISITS)].rename_axis("customer_id").reset_index()
    measured = frame.columns[1:-1]
    frame[measured] += 0.05 * rng.normal(size=frame[measured].shape)
    return frame


RANDOM = {
    "Plain": lambda rng: noise(rng, *SHAPES[rng.integers(len(SHAPES))]),
    "Rare class, 4%": lambda rng: noise(rng, 300, 3, [0.96, 0.04]),
    "Copies": lambda rng: pd.concat([noise(rng, PEOPLE, 3, [0.5, 0.5])] * VISITS),
    "Repeating identifier": lambda rng: visits(rng, noise(rng, PEOPLE, 3, [0.5, 0.5])),
}


def random_labels(folder, count=("50",)):
    """The default candidates, on this many tables of each kind."""
    header("Tables with random labels", "Tables", "Given a recommendation")
    for kind, make in RANDOM.items():
        # The first 200 seeds set how many candidates count as one try, so they cannot test it.
        seeds = range(200, 200 + int(count[0]))
        verdicts = [fitted(folder, make(np.random.default_rng(seed)), seed)[2] for seed in seeds]
        row(kind, len(seeds), sum(verdict.recommended is not None for verdict in verdicts))


def bent(rng, rows, cut=0.5):
    x = rng.normal(size=(rows, 3))
    return frame_of(
        x, (x[:, 0] + 0.6 * x[:, 1] ** 2 + 0.6 * rng.normal(size=rows) > cut).astype(int)
    )


PATTERNED = {
    "Plain": bent,
    "Rare class, 8%": lambda rng, rows: bent(rng, rows, cut=2.6),
    "Repeating identifier": lambda rng, rows: visits(rng, bent(rng, rows // VISITS)),
}


def _covered(folder, make, seed):
    """For each model whether its interval holds the truth, and the same for the curve's gain."""
    rng = np.random.default_rng(seed)
    quick = {"mlp": {"hidden": [32], "weight_decay": 1}, "svm": {"kernel": "rbf", "gamma": 0.2}}
    dataset, models, verdict = fitted(folder, make(rng, 300), seed, **quick)
    new, test = make(rng, 20_000), dataset.test
    x = np.column_stack([f.encode(new[f.column].to_numpy())[0] for f in dataset.features])
    y, accuracies, scores = new.label.to_numpy(), [], {}
    for name, each in models.items():
        low, high = accuracy_interval(each.model.predict(test.x) == test.y, test.groups)
        predicted = each.model.predict(x)
        accuracies.append(low <= np.mean(predicted == y) <= high)
        scores[name] = each.task.score(y, predicted)
    low, high = verdict.curve.comparison.interval
    return accuracies, low <= scores[verdict.curve.curved] - scores[verdict.curve.straight] <= high


def coverage(folder, count=("100",)):
    """The truth is each fitted model's score on 20,000 new rows."""
    header(
        "Tables", "Count", "Accuracy intervals that cover", "Intervals of a curve's gain that cover"
    )
    for kind, make in PATTERNED.items():
        found = [_covered(folder, make, seed) for seed in range(int(count[0]))]
        accuracies, gains = zip(*found, strict=True)
        row(kind, len(found), np.mean(accuracies), np.mean(gains))
