import numpy as np
import pytest
from scipy.sparse.csgraph import connected_components
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score
from sklearn.svm import OneClassSVM

from separatrix.assess import clusters
from separatrix.assess.clusters import find_groups
from separatrix.assess.enclosures import INSIDE_FROM, NONE, enclosures, neighbour_graph


def blobs(sizes, centres, spreads):
    return make_blobs(sizes, centers=centres, cluster_std=spreads, random_state=0)


SHAPES = {
    "moons": make_moons(500, noise=0.05, random_state=0),
    "circles": make_circles(500, noise=0.04, factor=0.5, random_state=0),
    "unequal density": blobs([160] * 3, [[0, 0], [2, 0], [14, 8]], [0.2, 0.2, 2.5]),
    "copies": (np.repeat([[0.0, 0], [0, 1], [5, 0]], 50, axis=0), np.repeat([0, 1, 2], 50)),
}


@pytest.mark.parametrize("name", SHAPES)
def test_the_groups_and_their_number_are_found(name):
    x, truth = SHAPES[name]
    groups = find_groups(x).groups(x)
    assert groups.max() == truth.max() and adjusted_rand_score(truth, groups) > 0.95


def test_one_blob_is_one_group_and_a_far_row_is_in_none():
    x = np.vstack([np.random.default_rng(0).normal(size=(400, 2)), [[9, 9]]])
    groups = find_groups(x).groups(x)
    assert groups.max() == 0 and groups[-1] == NONE and np.mean(groups == NONE) < 0.03


def test_a_blob_that_briefly_crumbles_in_two_stays_one_group(monkeypatch):
    x = np.random.default_rng(17).normal(size=(400, 2))  # one draw in 25 crumbles so
    assert find_groups(x).group.max() == 0
    monkeypatch.setattr(clusters, "CLEAN_CUT", 1)
    assert find_groups(x).group.max() == 1


def test_a_long_table_is_grouped_from_a_sample_whatever_its_order(monkeypatch):
    monkeypatch.setattr(clusters, "FIT_ROWS", 250)
    x, truth = blobs([300, 1500, 700], [[0, 0], [12, 0], [0, 12]], 1)
    groups = find_groups(x).groups(x)
    assert np.mean(groups == np.array([2, 0, 1])[truth]) > 0.98  # numbered from the largest
    assert np.array_equal(find_groups(x[::-1]).groups(x), groups)


def test_one_boundary_gives_the_groups_of_the_papers_test_of_every_pair():
    x, gamma, nu = make_moons(120, noise=0.05, random_state=0)[0], 16.0, 0.2
    libsvm = OneClassSVM(gamma=gamma, nu=nu).fit(x)
    along = np.linspace(0, 1, 20)[:, None, None, None]
    points = (1 - along) * x[:, None] + along * x[None]
    inside = libsvm.score_samples(points.reshape(-1, 2)) >= INSIDE_FROM * libsvm.offset_
    linked = inside.reshape(20, 120, 120).all(axis=0)
    expected = np.where(linked.diagonal(), connected_components(linked)[1], NONE)
    found = enclosures(neighbour_graph(x), gamma, nu, least_rows=1)
    assert found.group_count > 1 and adjusted_rand_score(expected, found.group) == 1
