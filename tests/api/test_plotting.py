import re

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVC
from support import blobs

from separatrix import SVM, Perceptron, plot_boundary
from separatrix.render.style import GREY, class_colours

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


def tuned_threshold():
    return FixedThresholdClassifier(LogisticRegression(), threshold=0.08), 2


def pairwise_scores():
    return SVC(decision_function_shape="ovo"), 3


def hard_voting():
    voters = [LogisticRegression(), SVC(), KNeighborsClassifier()]
    return VotingClassifier(list(zip("abc", voters, strict=True))), 4


@pytest.mark.parametrize("make", [tuned_threshold, pairwise_scores, hard_voting])
def test_every_pixel_has_the_colour_of_the_models_own_prediction(make):
    model, classes = make()
    x, y = blobs(300, 2, classes, class_sep=0.8)
    image = plot_boundary(model.fit(x, y), x, y, resolution=41).images[0]
    edges = np.linspace(*np.reshape(image.get_extent(), (2, 2)).T, 42)
    across, up = np.meshgrid(*((edges[1:] + edges[:-1]) / 2).T)
    predicted = model.predict(np.column_stack([across.ravel(), up.ravel()]))
    # Unfamiliar pixels are greyed, which keeps the direction of their hue from grey.
    hues = np.asarray(image.get_array())[..., :3].reshape(-1, 3) / 255 - to_rgb(GREY)
    palette = class_colours(classes) - to_rgb(GREY)
    drawn = (hues @ (palette.T / np.linalg.norm(palette, axis=1))).argmax(axis=1)
    assert drawn.tolist() == predicted.tolist()


def test_a_forest_behind_one_hot_encoding_gets_a_true_learned_surface():
    x, y = blobs(400, 3)
    frame = pd.DataFrame(x, columns=list("abc")).assign(
        town=np.where(x[:, 0] + y > 1, "Ely", "Rye"), floor=np.arange(400) % 3
    )
    frame.loc[::9, "b"] = np.nan
    encoder = make_column_transformer((OneHotEncoder(), ["town", "floor"]), remainder="passthrough")
    model = make_pipeline(encoder, RandomForestClassifier(20, random_state=0)).fit(frame, y)
    title = plot_boundary(model, frame, y, surface="learned", resolution=101).get_title()
    assert title.startswith("Learned surface")
    assert float(re.search(r"agreement ([\d.]+)%", title)[1]) > 97
