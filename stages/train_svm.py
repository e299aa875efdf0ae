"""Stage: search the support vector machine's settings, and fit the best on all the training rows."""

from separatrix.stage import running

with running("train_svm") as params:
    from separatrix.evaluation.training import train_and_save
    from separatrix.models.svm import SVM

    train_and_save(SVM, params)
