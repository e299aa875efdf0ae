"""The tasks. Each owns its target's loss, metric, baseline, calibration and decision."""

from separatrix.tasks.classification import Classification
from separatrix.tasks.regression import Regression

Task = Classification | Regression
