"""Classification as a task: its target, loss, metric, baseline, calibration and decision."""

from collections.abc import Sequence
from math import erfc

import numpy as np
from msgspec.structs import replace

from separatrix.core.groups import independent_rows, likeness
from separatrix.records.record import Kind
from separatrix.records.training import Folds
from separatrix.tasks.calibration import Calibration, fit_calibration
from separatrix.tasks.decision import Decision
from separatrix.tasks.probability import log_softmax

IMBALANCED_FROM = 0.85  # the largest class's share of the rows


def row_shares(y: np.ndarray, balanced: bool) -> np.ndarray:
    """Weights that sum to 1: equal for each row, or equal for each class present."""
    if not balanced:
        return np.full(len(y), 1 / len(y))
    counts = np.bincount(y)
    return np.asarray(1 / (counts[y] * np.count_nonzero(counts)))


class Classification(Kind, frozen=True):
    """The target `y` holds class numbers, and a model gives a score for each class."""

    classes: int
    metric: str  # accuracy or balanced_accuracy
    weighted: bool  # whether each class counts equally in the training loss
    even: bool  # whether it does in the decision
    costs: list[float] | None = None  # of getting a row of each class wrong

    @classmethod
    def for_labels(
        cls, y: np.ndarray, classes: int, metric: str, class_weight: str, hinge: bool = False
    ) -> "Classification":
        """Settles what `search.metric` and `search.class_weight` leave on auto.

        A model of probabilities learns best without weights, and its decision then finds a rare
        class. One with a `hinge` loss would never learn that class.
        """
        if metric not in ("accuracy", "balanced_accuracy"):
            imbalanced = np.bincount(y).max() >= IMBALANCED_FROM * len(y)
            metric = "balanced_accuracy" if imbalanced else "accuracy"
        balanced, asked = metric == "balanced_accuracy", class_weight == "balanced"
        weighted = balanced and hinge if class_weight == "auto" else asked
        return cls(classes, metric, weighted, even=balanced or asked)

    def with_costs(self, costs: list[float]) -> "Classification":
        """The metric becomes the share avoided of what getting every row wrong would cost."""
        return replace(self, metric="cost_weighted_accuracy", costs=costs)

    @property
    def balanced(self) -> bool:
        """Whether each class counts equally in the metric."""
        return self.metric == "balanced_accuracy"

    def training_weights(self, y: np.ndarray) -> np.ndarray:
        return row_shares(y, True) * len(y) if self.weighted else np.ones(len(y))

    def losses(self, y: np.ndarray, logits: np.ndarray) -> np.ndarray:
        """Each row's log loss."""
        return -log_softmax(logits)[np.arange(len(y)), y]

    def shares(self, y: np.ndarray) -> np.ndarray:
        """How much each row counts in the metric."""
        if self.costs:
            return np.asarray(np.take(self.costs, y) / np.take(self.costs, y).sum())
        return row_shares(y, self.balanced)

    def credit(self, y: np.ndarray, predicted: np.ndarray | int) -> np.ndarray:
        """Each row's contribution to the metric."""
        return np.asarray(self.shares(y) * (predicted == y))

    def score(self, y: np.ndarray, predicted: np.ndarray | int) -> float:
        return float(self.credit(y, predicted).sum())

    def fold_scores(self, y: Sequence[np.ndarray], predicted: Sequence[np.ndarray]) -> list[float]:
        """A class that a fold lacks counts as it does in the others, or guessing would look good."""
        if not self.balanced:
            return list(map(self.score, y, predicted))
        totals = np.array([np.bincount(truth, minlength=self.classes) for truth in y])
        hits = np.array(
            [np.bincount(t, t == p, self.classes) for t, p in zip(y, predicted, strict=True)]
        )
        present = totals.any(axis=0)
        hits, totals = hits[:, present], totals[:, present]
        overall = hits.sum(axis=0) / totals.sum(axis=0)
        recalls = np.where(totals > 0, hits / np.maximum(totals, 1), overall)
        return list(map(float, recalls.mean(axis=1)))

    def measured(
        self, y: np.ndarray, logits: np.ndarray, decision: Decision
    ) -> tuple[float, float]:
        """The score, and the mean loss with the rows counting as they do in it."""
        return self.score(y, decision.choose(logits)), float(
            self.shares(y) @ self.losses(y, logits)
        )

    def score_error(self, y: np.ndarray, predicted: np.ndarray, usual: float) -> float:
        """The standard error of the score on these rows, were they independent and much as usual."""
        middle = (self.score(y, predicted) + usual) / 2
        return float(np.sqrt(middle * (1 - middle) * np.sum(self.shares(y) ** 2)))

    def baseline(self, y: np.ndarray) -> int:
        """The best one answer for all these rows. Of equals, the first seen, whatever its name."""
        return int(y[(np.bincount(y)[y] * np.take(self.costs or [1] * self.classes, y)).argmax()])

    def chance_p(self, y: np.ndarray, predicted: np.ndarray, groups: np.ndarray) -> float:
        """One-sided p that cross-validated predictions of random labels agree with them this often.

        It is the test of kappa at twice the variance: two close rows in different folds each
        predict the other, so one lucky pair of labels counts twice. The variance grows again by
        Moulton's factor, so that a group alike in label and in prediction counts as one row.
        """
        actual = np.bincount(y, minlength=self.classes) / len(y)
        called = np.bincount(predicted, minlength=self.classes) / len(y)
        expected = actual @ called
        variance = 2 * (expected + expected**2 - (actual * called) @ (actual + called)) / len(y)
        companions = len(y) / independent_rows(groups) - 1
        variance *= 1 + companions * likeness(y, groups) * likeness(predicted, groups)
        excess = np.mean(y == predicted) - expected - 0.5 / len(y)
        return erfc(excess / np.sqrt(2 * variance)) / 2 if variance > 1e-15 else 1.0

    def calibration(self, scores: Sequence[np.ndarray], folds: Folds, y: np.ndarray) -> Calibration:
        """From each fold's held-out scores. `y` is for all the training rows."""
        scored, first = folds.once()
        # A search's sample keeps more than its share of a tiny class.
        sampled = np.bincount(y[folds.rows], minlength=self.classes)
        stands_for = np.bincount(y, minlength=self.classes) / np.maximum(sampled, 1)
        weight = stands_for[y[scored]] * len(folds.rows) / len(y)
        return fit_calibration(np.concatenate(scores)[first], y[scored], weight)

    def decision(self, y: np.ndarray) -> Decision:
        """To treat classes evenly, predict the one whose probability is most above its share."""
        if self.costs:
            return Decision(self.costs)
        if not self.even:
            return Decision.most_probable(self.classes)
        counts = np.bincount(y, minlength=self.classes)
        return Decision(np.where(counts > 0, len(y) / np.maximum(counts, 1), 1.0).tolist())

    def held_out_answers(
        self, scores: Sequence[np.ndarray], folds: Folds, y: np.ndarray
    ) -> list[np.ndarray]:
        """Each fold's predictions, from scores that have no calibration yet."""
        calibration, decision = self.calibration(scores, folds, y), self.decision(y)
        return [decision.choose(calibration.logits(each)) for each in scores]
