"""Single fits and predictions against their peers, each in a fresh process with no compile cache."""

from functools import partial
from importlib.util import find_spec

import numpy as np
from harness import arrays, fastest, header, measured, row, summary, timed

TABLES = "twonorm", "satimage", "magic04", "letter", "adult.data"
# For each job: its values of C, and groups of peers. The fastest in a group meets its target.
JOBS = {
    "rbf": ((1, 100), {("SVC", "intelex"): 4}),
    "linear": ((1, 100), {("LinearSVC",): 10}),
    "perceptron": ((1,), {("lbfgs", "newton-cholesky"): 3}),
    "mlp": ((1,), {("MLPClassifier",): 8, ("PyTorch",): 5}),
    "predict": ((1,), {("SVC",): 10, ("intelex",): 2}),
}
MODULES = {"intelex": "sklearnex", "PyTorch": "torch"}


def quality(result):
    return f"{result['accuracy']:.4f}" + (
        f", {result['objective']:.6g}" if result["objective"] else ""
    )


def compare(job, folder, tables=TABLES):
    values, groups = JOBS[job]
    header(
        job,
        "C",
        "Cold s",
        "Warm s",
        "MB",
        "Accuracy, objective",
        "Peer",
        "Peer s",
        "Peer MB",
        "Peer's",
        "Ratio",
    )
    ratios = {group: [] for group in groups}
    for name in tables:
        for C in values:
            ours = measured("fit_once.py", job, "separatrix", arrays(name, folder), C)
            for group in groups:
                for who in (who for who in group if not find_spec(MODULES.get(who, "sklearn"))):
                    print(f"({who} is not installed)")
                present = [who for who in group if find_spec(MODULES.get(who, "sklearn"))]
                peers = {
                    who: measured("fit_once.py", job, who, arrays(name, folder), C)
                    for who in present
                }
                for who, peer in peers.items():
                    mine = ours["cold"], ours["warm"], ours["megabytes"], quality(ours)
                    row(
                        name,
                        C,
                        *mine,
                        who,
                        peer["warm"],
                        peer["megabytes"],
                        quality(peer),
                        peer["warm"] / ours["warm"],
                    )
                ratios[group] += (
                    [min(peer["warm"] for peer in peers.values()) / ours["warm"]] if peers else []
                )
    for group, target in groups.items():
        if ratios[group]:
            summary(f"{job} against {' or '.join(group)}", ratios[group], target)


def textbook(folder):
    from support import RAW

    from separatrix import MLP
    from separatrix.solvers.textbook.descent import network_start

    table = np.loadtxt(RAW / "circles.txt", skiprows=1)
    x, y = table[:, :2], table[:, 2].astype(int)

    def by_hand():
        (first, second), inputs, truth = (
            network_start(2, 10, 2, 0),
            np.column_stack([x, np.ones(300)]),
            np.eye(2)[y],
        )
        for _ in range(100_000):
            hidden = 1 / (1 + np.exp(-inputs @ first))
            raised = np.exp(hidden @ second[:-1] + second[-1])
            error = (raised / raised.sum(axis=1, keepdims=True) - truth) / 300
            first -= 0.3 * inputs.T @ (error @ second[:-1].T * hidden * (1 - hidden))
            second -= 0.3 * np.vstack([hidden.T @ error, error.sum(axis=0)])

    ours = partial(MLP(solver="textbook").fit, x, y)
    cold, warm, peer = timed(ours), fastest(ours, 3), fastest(by_hand, 10)
    header("Textbook network", "Cold s", "Warm s", "NumPy loop s", "Ratio")
    row("circles", cold, warm, peer, peer / warm)
