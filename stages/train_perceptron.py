"""Stage: search the perceptron's settings, and fit the best on all the training rows."""

from separatrix.pipeline.stage import running

with running("train_perceptron") as params:
    from separatrix.models.perceptron import PERCEPTRON
    from separatrix.search.training import train_and_save

    train_and_save(PERCEPTRON, params)
