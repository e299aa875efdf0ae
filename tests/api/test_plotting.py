import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import blobs

from separatrix import SVM, Perceptron, plot_boundary

IRIS = load_iris(as_frame=True)


FLOWERS = IRIS.target_names[IRIS.target]


@pytest.mark.parametrize("model", [SVM(), LogisticRegression(max_iter=500)])
def test_plot_boundary_names_its_surface_and_draws_every_row(model):
    ax = plt.subplots()[1]
    assert plot_boundary(model.fit(IRIS.data, FLOWERS), IRIS.data, FLOWERS, ax=ax) is ax
    assert ax.get_title().startswith(("Flat plane", "Learned surface"))
    dots = [line for line in ax.lines if line.get_zorder() == 3]
    assert sum(len(line.get_xdata()) for line in dots) == len(IRIS.data.drop_duplicates())
    assert [text.get_text() for text in ax.get_legend().get_texts()][:3] == list(IRIS.target_names)


def test_plot_boundary_keeps_two_columns_in_their_units():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"income": rng.uniform(0, 1e6, 200), "age": rng.uniform(18, 80, 200)})
    rich = frame.income > 5e5
    ax = plot_boundary(
        make_pipeline(StandardScaler(), Perceptron(100.0)).fit(frame, rich), frame, rich
    )
    line = ax.collections[0].get_paths()[0].vertices
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("income", "age")
    assert line[:, 0] == pytest.approx(5e5, rel=0.05) and 10 < ax.get_ylim()[0] < 18


def test_plot_boundary_names_a_text_column():
    x, y = blobs(features=2)
    with pytest.raises(ValueError, match="'town'"):
        plot_boundary(SVM().fit(x, y), pd.DataFrame({"size": x[:, 0], "town": "Ely"}), y)
