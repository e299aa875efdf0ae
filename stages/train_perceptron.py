"""Stage: search the perceptron's settings, and fit the best on all the training rows."""

from separatrix.stage import running

with running("train_perceptron") as params:
    from separatrix.evaluation.training import train_and_save
    from separatrix.models.perceptron import PERCEPTRON

    train_and_save(PERCEPTRON, params)
