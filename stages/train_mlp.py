"""Stage: search the neural network's settings, and fit the best on all the training rows."""

from separatrix.stage import running

with running("train_mlp") as params:
    from separatrix.evaluation.training import train_and_save
    from separatrix.models.mlp import MLP

    train_and_save(MLP, params)
