"""What a task asks of training: the rows to fit, the measure to race by, and the finished model."""

from typing import Any, NamedTuple

import numpy as np

from separatrix.core.errors import InputError
from separatrix.core.sampling import by_appearance
from separatrix.models.common.classifier import Classifier
from separatrix.models.common.family import TEXTBOOK_SOLVERS, Family, Rows
from separatrix.models.common.regressor import Regressor
from separatrix.models.common.scorer import Scorer
from separatrix.records.dataset import Part, TrainingTable
from separatrix.records.training import OutOfFold, measure_for
from separatrix.search.measures import ClassMeasure, SquaredError
from separatrix.search.settings import SearchSettings
from separatrix.tasks.classification import Classification
from separatrix.tasks.decision import Decision
from separatrix.tasks.regression import Regression
from separatrix.tasks.spread import fit_spread


class ClassGoal(NamedTuple):
    task: Classification
    metric: str  # as `search.metric` has it
    measure: ClassMeasure
    rows: Rows
    order: np.ndarray  # for each class as shown, its number in `rows`
    textbook: bool

    def model(self, scorer: Scorer, held_out: OutOfFold, train: Part) -> Classifier[Any]:
        calibration = self.task.calibration(held_out.chosen, held_out.folds, train.y)
        decision = self.task.decision(train.y)
        if self.textbook:
            # Undoes the intercepts, so that the method predicts as it does in the book.
            decision = Decision(np.exp(-np.array(calibration.intercepts)).tolist())
        return Classifier(scorer, self.order.tolist(), calibration, decision)


class NumberGoal(NamedTuple):
    task: Regression
    metric: str
    measure: SquaredError
    rows: Rows
    order: np.ndarray

    def model(self, scorer: Scorer, held_out: OutOfFold, train: Part) -> Regressor[Any]:
        line = self.task.calibration(held_out.chosen, held_out.folds, train.y)
        rows, first = held_out.folds.once()
        predicted = line.values(np.concatenate(held_out.chosen)[first])
        spread = fit_spread(train.x[rows], predicted, train.y[rows] - predicted, train.groups[rows])
        return Regressor(scorer, line, spread, self.task)


def _for_classes(family: Family, table: TrainingTable, settings: SearchSettings) -> ClassGoal:
    classes, train = len(table.classes), table.train
    task = Classification.for_labels(
        train.y, classes, settings.metric, settings.class_weight, family.traits.hinge
    )
    # Numbered by first appearance, classes train the same whatever they are called.
    order = by_appearance(train.y, classes)
    y = order[train.y]
    rows = Rows(train.x, y, task.training_weights(y), classes)
    measure = ClassMeasure(measure_for(settings.metric), task)
    return ClassGoal(task, settings.metric, measure, rows, order, family.solver in TEXTBOOK_SOLVERS)


def _for_a_number(family: Family, table: TrainingTable, settings: SearchSettings) -> NumberGoal:
    remedy = "but the label is a number. Set it back, or set data.task to classification."
    if settings.metric != "auto":
        raise InputError(f"search.metric is {settings.metric}, which is for classes, {remedy}")
    if family.solver in TEXTBOOK_SOLVERS:
        raise InputError(f"{family.name}.solver is {family.solver}, which is for classes, {remedy}")
    task = Regression.for_target(table.train.y)
    # Rounded, so that a change of the target's unit changes no digit of the fit.
    y = task.standardised(table.train.y).round(6)
    rows = Rows(table.train.x, y, np.ones(len(y)), classes=2)
    return NumberGoal(task, task.metric, SquaredError(Regression(0.0, 1.0)), rows, np.arange(2))


def goal_for(
    family: Family, table: TrainingTable, settings: SearchSettings
) -> ClassGoal | NumberGoal:
    return (_for_classes if table.classes else _for_a_number)(family, table, settings)
