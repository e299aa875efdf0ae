"""Does the verdict keep its promises? Simulated tables, through the real search."""

from pathlib import Path

import numpy as np
from harness import header, row
from support import FAMILIES, prepared, table_of, trained, verdict_on

from separatrix.assess.scores import wilson

# Rows, columns and class shares; few shapes, so that each compiles once.
SHAPES = (60, 4, [0.5, 0.5]), (150, 8, [0.4, 0.3, 0.3]), (250, 3, [0.9, 0.1]), (250, 3, [0.5, 0.5])


def fitted(folder, x, y, seed, **sections):
    dataset = prepared(table_of(Path(folder) / "t.csv", x, y), seed=seed)
    models = {name: trained(name, dataset, seed=seed, **sections) for name in FAMILIES}
    return dataset, models, verdict_on(dataset, models)


def random_labels(folder, count=("200",)):
    """The default candidates; the network stops early, having nothing to learn."""
    recommended = 0
    # The first 200 seeds set how many candidates count as one try, so they cannot test it.
    for seed in range(200, 200 + int(count[0])):
        rng, (rows, width, shares) = np.random.default_rng(seed), SHAPES[seed % len(SHAPES)]
        verdict = fitted(
            folder,
            rng.normal(size=(rows, width)),
            rng.choice(len(shares), rows, p=shares),
            seed,
            mlp={"max_steps": 600},
        )[2]
        recommended += verdict.recommended is not None
    header("Tables with random labels", "Given a recommendation")
    row(count[0], recommended)


def coverage(folder, count=("200",)):
    """The truth is each fitted model's accuracy on 20,000 new rows."""

    def draw(rng, rows):
        x = rng.normal(size=(rows, 3))
        return x, (x[:, 0] + 0.6 * x[:, 1] ** 2 + 0.6 * rng.normal(size=rows) > 0.5).astype(int)

    accuracy, gain = [], []
    quick = {"mlp": {"hidden": [32], "weight_decay": 1}, "svm": {"kernel": "rbf", "gamma": 0.2}}
    for seed in range(int(count[0])):
        rng = np.random.default_rng(seed)
        (dataset, models, verdict), (x, y) = (
            fitted(folder, *draw(rng, 300), seed, **quick),
            draw(rng, 20_000),
        )
        x = np.column_stack(
            [feature.encode(x[:, i])[0] for i, feature in enumerate(dataset.features)]
        )
        truth = {name: np.mean(each.model.predict(x) == y) for name, each in models.items()}
        for name, each in models.items():
            low, high = wilson(
                np.sum(each.model.predict(dataset.test.x) == dataset.test.y), len(dataset.test.y)
            )
            accuracy.append(low <= truth[name] <= high)
        low, high = verdict.curve.comparison.interval
        gain.append(low <= truth[verdict.curve.curved] - truth[verdict.curve.straight] <= high)
    header("95% interval", "Cases", "Share that cover the truth")
    row("Test accuracy", len(accuracy), np.mean(accuracy))
    row("Gain of a curved boundary", len(gain), np.mean(gain))
