"""Stage: search the support vector machine's settings, and fit the best on all the training rows."""

from separatrix.pipeline.stage import running

with running("train_svm") as params:
    from separatrix.models.svm import SVM
    from separatrix.search.training import train_and_save

    train_and_save(SVM, params)
