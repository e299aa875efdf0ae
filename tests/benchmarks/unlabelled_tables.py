"""Tables with known outliers, and shapes with known groups."""

from typing import NamedTuple

import numpy as np
from sklearn import datasets
from sources import table

from separatrix.encoding.settings import DataSettings
from separatrix.pipeline.unlabelled import encode_unlabelled
from separatrix.reading import cells
from separatrix.reading.read import read_table
from separatrix.reading.source import Reading

OUTLIER_SHARE = 0.03
USUAL_ROWS = 3000
# The method's constants were chosen on the first list, and never on the second.
TUNED_ON = (
    *("svmguide1.csv", "magic04", "letter", "shuttle", "satimage", "mfeat_pixel", "penguins.csv"),
    *("adult.data", "breast-cancer", "credit-g", "mammography", "segmentation", "splice"),
)
HELD_OUT = (
    *("svmguide2", "heart_scale", "usps_train", "covtype", "twonorm", "sleep", "tokyo1"),
    *("coil2000", "titanic.csv", "winequality", "kaggle_breast", "mushrooms", "Default"),
    *("emp_attrition", "occupancy"),
)


class Case(NamedTuple):
    x: np.ndarray
    truth: np.ndarray


def _read(name):
    """The table without its label, and the label as codes."""
    path, label = table(name)
    whole = read_table(path, Reading())
    return whole, cells.coded(whole.columns.pop(whole.resolve(label, "label")))[0]


def _encoded(whole, rows):
    part = whole._replace(columns={name: cells.take(rows) for name, cells in whole.columns.items()})
    return encode_unlabelled(part, DataSettings.read({})).x


def contaminated(name):
    """Each of the three largest classes in turn, with 3% of rows drawn from the other classes."""
    whole, y = _read(name)
    rng = np.random.default_rng(0)
    sizes = np.bincount(y)
    for usual in np.argsort(-sizes, kind="stable")[:3]:
        if sizes[usual] < 100:
            continue
        own = rng.permutation(np.flatnonzero(y == usual))[:USUAL_ROWS]
        count = round(len(own) * OUTLIER_SHARE / (1 - OUTLIER_SHARE))
        others = rng.permutation(np.flatnonzero(y != usual))[:count]
        rows = rng.permutation(np.concatenate([own, others]))
        yield Case(_encoded(whole, rows), y[rows] != usual)


def _blobs(seed, sizes, centres, spreads, width=2):
    return datasets.make_blobs(
        sizes, width, centers=centres, cluster_std=spreads, random_state=seed
    )


def generated_shapes(seed):
    rng = np.random.default_rng(seed)
    row = [[0, 0], [6, 0], [12, 0]]
    stretched, strip = _blobs(seed, [400] * 3, row, 1)
    grid = [[7 * across, 7 * up] for across in range(4) for up in range(3)]
    moons, half = datasets.make_moons(900, noise=0.05, random_state=seed)
    shapes = {
        "moons": (moons, half),
        "few moons": datasets.make_moons(200, noise=0.06, random_state=seed),
        "noisy moons": datasets.make_moons(1000, noise=0.1, random_state=seed),
        "moons in clutter": (
            np.vstack([moons, rng.uniform([-2, -1.5], [3, 2], (50, 2))]),
            np.append(half, [-1] * 50),
        ),
        "circles": datasets.make_circles(1000, noise=0.05, factor=0.5, random_state=seed),
        "unequal blobs": _blobs(seed, [400] * 3, [[-9, -5], [-4, 1], [2, 0.5]], [1, 2, 0.5]),
        "tight pair": _blobs(seed, [300] * 3, [[0, 0], [2, 0], [12, 8]], [0.2, 0.2, 2.5]),
        "unequal sizes": _blobs(seed, [900, 150, 50], [[0, 0], [9, 0], [0, 9]], [1.5, 0.4, 1]),
        "stretched blobs": (stretched @ [[0.6, -0.6], [-0.4, 0.8]], strip),
        "twelve blobs": _blobs(seed, [100] * 12, grid, 1),
        "blobs in 10-D": _blobs(seed, [200] * 4, None, [0.5, 1, 1.5, 2], 10),
        "one blob": _blobs(seed, [800], None, 1),
        "one square": (rng.random((800, 2)), np.zeros(800, int)),
    }
    return {name: Case((x - x.mean(axis=0)) / x.std(axis=0), y) for name, (x, y) in shapes.items()}


def shape(name):
    whole, y = _read(name)
    return Case(_encoded(whole, np.arange(len(y))), y)
