import numpy as np

from separatrix.assess.outliers import find_outliers
from separatrix.boundary.outlier_map import Groups, outlier_map
from separatrix.records.features import Feature


def test_the_pixel_under_a_row_has_the_rows_score_and_group():
    features = [Feature("a", "a", "number", 100, 5), Feature("b", "b", "number", -3, 0.1)]
    x = np.random.default_rng(0).exponential(size=(300, 2))
    found = find_outliers(x)

    def side(rows):
        return (rows[:, 0] > 1).astype(int)

    drawn = outlier_map(features, x, found, Groups(side(x), side))
    places = (x * [5, 0.1] + [100, -3] - drawn.low) / (drawn.high - drawn.low)
    across, up = np.round(places * (len(drawn.scores) - 1)).astype(int).T
    np.testing.assert_allclose(drawn.scores[up, across], found.scores, rtol=0.1)
    assert np.mean(drawn.groups.image[up, across] == side(x)) > 0.97
    assert np.array_equal(drawn.groups.of_points, drawn.points[:, 0] > 105)
