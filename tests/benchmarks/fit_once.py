"""One contender on one job, in a process of its own: `fit_once.py JOB CONTENDER ROWS.npz C`."""

import json
import sys
import warnings

import numpy as np
from harness import fastest, timed

EPOCHS, BATCH, RATE = 20, 200, 0.001
job, who, path, C = *sys.argv[1:4], float(sys.argv[4])
x, y, new, truth = np.load(path).values()
warnings.simplefilter("ignore")


class TorchLoop:
    def fit(self, x, y):
        import torch

        torch.manual_seed(0)
        x, y = torch.tensor(x, dtype=torch.float32), torch.tensor(y, dtype=torch.long)
        self.net = torch.nn.Sequential(
            torch.nn.Linear(x.shape[1], 100),
            torch.nn.ReLU(),
            torch.nn.Linear(100, int(y.max()) + 1),
        )
        adam = torch.optim.Adam(self.net.parameters(), RATE, fused=True)
        for _ in range(EPOCHS):
            for batch in torch.randperm(len(x)).split(BATCH):
                adam.zero_grad()
                torch.nn.functional.cross_entropy(self.net(x[batch]), y[batch]).backward()
                adam.step()

    def predict_proba(self, x):
        import torch

        return self.net(torch.tensor(x, dtype=torch.float32)).double().softmax(1).detach().numpy()

    def predict(self, x):
        return self.predict_proba(x).argmax(axis=1)


def contender():
    if who == "separatrix":
        from separatrix import MLP, SVM, Perceptron

        network = MLP(epochs=EPOCHS, batch=BATCH, rate=RATE, weight_decay=1e-4 * len(x) / BATCH)
        return {"linear": SVM("linear", C=C), "perceptron": Perceptron(C), "mlp": network}.get(
            job, SVM(C=C, gamma=1 / x.shape[1])
        )
    if who == "intelex":
        from sklearnex.svm import SVC

        return SVC(C=C, gamma=1 / x.shape[1])
    from sklearn import linear_model, neural_network, svm

    return {
        "SVC": svm.SVC(C=C, gamma=1 / x.shape[1]),
        "LinearSVC": svm.LinearSVC(C=C, loss="hinge", random_state=0),
        "lbfgs": linear_model.LogisticRegression(C=C, max_iter=1000),
        "newton-cholesky": linear_model.LogisticRegression(C=C, solver="newton-cholesky"),
        "MLPClassifier": neural_network.MLPClassifier(
            max_iter=EPOCHS, n_iter_no_change=EPOCHS, random_state=0
        ),
        "PyTorch": TorchLoop(),
    }[who]


def objective(model):
    """The training objective where both sides minimise the same one."""
    if job in ("perceptron", "mlp"):
        loss = -np.log(model.predict_proba(x)[np.arange(len(y)), y] + 1e-300).mean()
        return loss + ((model.coef_**2).sum() / (2 * C * len(y)) if job == "perceptron" else 0)
    if job == "linear" and y.max() == 1:
        return (model.coef_**2).sum() / 2 + C * np.maximum(
            1 - (2 * y - 1) * model.decision_function(x), 0
        ).sum()
    return None


model = contender()
if job == "predict":
    model.fit(x, y)
    many = np.resize(new, (100_000, x.shape[1]))
work = (lambda: model.predict(many)) if job == "predict" else (lambda: model.fit(x, y))
cold = timed(work)
# A slow peer has nothing to warm up, and is not run twice.
warm = fastest(work) if who in ("separatrix", "PyTorch") or cold < 3 else cold
every = len(new) // 3000 + 1
accuracy = np.mean(model.predict(new[::every]) == truth[::every])
print(
    json.dumps(
        {"cold": cold, "warm": min(warm, cold), "accuracy": accuracy, "objective": objective(model)}
    )
)
