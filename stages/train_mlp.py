"""Stage: search the neural network's settings, and fit the best on all the training rows."""

from separatrix.pipeline.stage import running

with running("train_mlp") as params:
    from separatrix.models.mlp import MLP
    from separatrix.search.training import train_and_save

    train_and_save(MLP, params)
