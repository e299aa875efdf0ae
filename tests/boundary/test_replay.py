"""Which moments of training are replayed, and which rows are drawn."""

import msgspec
import numpy as np
import pytest
from support import RAW, prepared, trained

from separatrix.boundary.grid import Window
from separatrix.boundary.replay import replay, spaced_by_change
from separatrix.boundary.shown import drawing_order
from separatrix.boundary.surfaces import through_columns


def test_frames_are_spent_where_the_picture_changes():
    filled = [0] * 20 + list(range(0, 100, 5)) + [100] * 60
    images = [np.arange(100) < count for count in filled]
    kept = [filled[i] for i in spaced_by_change(images, 8)]
    assert kept[0] == 0 and kept[-1] == 100 and len(kept) == 8
    assert np.diff(kept).max() <= 25


@pytest.mark.parametrize("solver", ["muon", "adam"])
def test_the_network_is_seen_to_form_its_ring(solver):
    dataset = prepared(RAW / "circles.txt")
    network = trained(
        "mlp",
        dataset,
        mlp={"solver": solver, "hidden": [64, 64], "weight_decay": 0.3},
        search={"folds": 3, "repeats": 1},
    )
    surface = through_columns(dataset.features, [0, 1], dataset.train.x)
    window = Window(np.array([-1.2, -1.2]), np.array([1.2, 1.2]), 21)
    frames = replay(network.model, network.frames, surface, window)
    from_the_end = [np.mean(frame.winner != frames[-1].winner) for frame in frames]
    assert frames[0].step == 0 and from_the_end[1] > 0.2
    assert sum(0.05 < share < 0.3 for share in from_the_end) >= 2

    # A frame is refined only along its boundaries, and must come out as if every pixel were scored.
    side = len(frames[0].winner)
    x = surface.inputs(window._replace(resolution=side).centres(np.arange(side**2)))
    first = msgspec.structs.replace(network.model, scorer=network.frames[0].scorer)
    for frame, model in ((frames[0], first), (frames[-1], network.model)):
        assert np.mean(frame.winner.ravel() == model.predict(x)) > 0.998


def test_any_leading_part_of_the_rows_has_every_class_and_the_errors():
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [50_000, 9_990, 10])
    few, many = rng.choice(len(y), 11, replace=False), rng.choice(len(y), 5000, replace=False)
    rows = drawing_order(y, [few, many], rng)
    assert len(set(rows)) == len(rows) == 3000
    assert set(few) <= set(rows[:50]) and set(y[rows[:10]]) == {0, 1, 2}
    assert np.isin(rows[:1000], many).mean() < 0.45
