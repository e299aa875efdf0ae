"""The report's content, section by section."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.core.files import to_json
from separatrix.pipeline.params import NO_TEST_FILE, OPTIONS
from separatrix.render.document import Block, Bullets, Grid, Heading, Paragraph, Pictures, Replay
from separatrix.render.results import Results
from separatrix.render.style import TITLES
from separatrix.render.verdict import NAMES, interval, verdict

UNDEFINED = "–"
SURFACES = {
    "columns": "The axes are the table's own columns, in their own units.",
    "plane": "The table has more than two columns, so the maps show a flat plane through them, fitted to "
    "the training rows. On a flat plane a straight boundary stays straight, apart from steps where a "
    "category changes.",
    "learned": "The table has more than two columns, so the maps show a curved surface through them, "
    "learned from the training rows. A learned surface bends straight boundaries, even the "
    "perceptron's. Rows are placed by their values and the models' outputs, never by their labels.",
}


def _shown(value: float | None, layout: str = ".1%") -> str:
    return UNDEFINED if value is None else format(value, layout)


def _setting(values: dict[str, Any]) -> str:
    return ", ".join(
        f"{k} {v:g}" if isinstance(v, float) else f"{k} {v}" for k, v in values.items()
    )


def _pictures(figures: Collection[str], prefix: str, what: str) -> Iterator[Block]:
    if found := {
        f"{prefix}_{n}": f"{title}: {what}"
        for n, title in TITLES.items()
        if f"{prefix}_{n}" in figures
    }:
        yield Pictures(found)


def _maps(results: Results, figures: Collection[str]) -> Iterator[Block]:
    facts, rows = results.maps["map"], results.rows
    yield Heading("Where each model draws the boundary")
    yield from _pictures(figures, "map", "class regions and rows")
    text = SURFACES[facts["kind"]]
    for way, axis in zip(("Left to right", "Bottom to top"), facts["axes"], strict=True):
        verbs = {True: "rises", False: "falls", None: "changes"}
        if changes := [f"{quoted(name)} {verbs[up]}" for name, up in axis.get("changes", ())]:
            text += f" {way}: {', '.join(changes)}."
    text += (
        " Every pixel is the scored model's answer at a real input. Stronger colour means more "
        "confidence, and the colour fades where inputs are unlike the training rows. Map agreement is "
        f"the share of {results.maps['judged']:,} {results.scored_on} whose pixel shows the class that the "
        "model predicts for the row itself; where it does not, the row is marked as misplaced."
    )
    if len(rows["y"]) < results.total_rows:
        text += f" A sample of {len(rows['y']):,} of the {results.total_rows:,} rows is drawn."
    if outside := int(np.sum(~results.arrays["map/inside"][: len(rows["y"])])):
        text += f" Rows that lie too far out to be drawn: {outside:,}."
    yield Paragraph(text)
    extras = {
        "disagreement": "Where the models disagree",
        "proof": "The proof of separability or overlap",
    }
    yield Pictures({name: text for name, text in extras.items() if name in figures})
    yield Paragraph(_proof(results))
    if "slice" in results.maps:
        first, second = (axis["name"] for axis in results.maps["slice"]["axes"])
        yield Heading(f"A slice through {first} and {second}", 3)
        yield from _pictures(figures, "slice", "a slice through two columns")
        yield Paragraph(
            "These two columns vary, in their own units, while every other is held at its median or "
            "commonest value. Real rows differ in those too, so they need not match the colour beneath them."
        )
    yield Replay()


def _proof(results: Results) -> str:
    proof, features = results.proof, results.features
    if "rows" in proof:
        sides = (
            f"{quoted(results.classes[c])} rows "
            + listing(sorted(proof["rows"][proof["y"] == c]), 12).replace("'", "")
            for c in results.findings["separability"]["pair"]
        )
        return "The proof that no line will do: a weighted average of {} equals a weighted average of {}.".format(
            *sides
        )
    if (
        len(proof.get("planes", ())) == 1
        and len(features) <= 6
        and all(f.kind == "number" and not f.flagged for f in features)
    ):
        weights = proof["planes"][0][:-1] / [f.spread for f in features]
        level = weights @ [f.centre for f in features] - proof["planes"][0][-1]
        terms = " ".join(
            f"{'−' if w < 0 else '+'} {abs(w):.5g} × {f.name}"
            for w, f in zip(weights, features, strict=True)
        )
        name = results.classes[proof["pairs"][0][0]]
        rule = f"{terms.removeprefix('+ ')} > {level:.5g}"
        return f"The proof: a training row is {quoted(name)} exactly when {rule} (rounded)."
    return (
        "The separating hyperplanes are kept in data/boundary/findings.npz."
        if proof
        else "No proof was found."
    )


def _scores(results: Results) -> Iterator[Block]:
    findings, guess = results.findings, results.findings["guessing"]
    yield Heading("Scores")
    rows = [
        [
            TITLES[name],
            _shown(results.searches[name]["cv_score"]),
            _shown(sheet["accuracy"]),
            interval(sheet["interval"]),
            _shown(sheet["balanced_accuracy"]),
            *(_shown(sheet[key], ".3f") for key in ("macro_f1", "roc_auc", "log_loss")),
        ]
        for name, sheet in findings["scores"].items()
    ]
    guessed = [
        _shown(findings["verdict"]["guessing"]),
        _shown(guess["accuracy"]),
        interval(guess["interval"]),
    ]
    rows.append(["Largest class", *guessed, _shown(guess["balanced_accuracy"]), "", "", ""])
    yield Grid(
        [
            "Model",
            "Cross-validated",
            "Accuracy",
            "95% interval",
            "Balanced accuracy",
            "Macro F1",
            "ROC AUC",
            "Log loss",
        ],
        rows,
    )
    text = (
        f"The first column is {results.metric} on the training rows' folds, and alone decides the "
        f"recommendation; a lead under {findings['verdict']['margin']:.1%} does not count. "
        f"The others are on the {results.scored_on}."
    )
    if findings["scores"]["svm"]["roc_auc"] is None:
        text += " ROC AUC is undefined, because those rows are all of one class."
    if results.searches["svm"]["weighted"]:
        text += " Classes were weighted equally, so probabilities are as if all classes were equally common."
    yield Paragraph(text)
    yield Pictures(
        {
            "accuracy": "Accuracy with intervals",
            "reliability": "Stated probability against share right",
        }
    )
    yield Grid(
        ["Pair", "Only the first is right", "Only the second is right", "p (exact McNemar, Holm)"],
        [
            [
                " and ".join(TITLES[m] for m in test["models"]),
                *map(str, test["only"]),
                "< 0.001" if test["p"] < 0.001 else f"{test['p']:.3f}",
            ]
            for test in findings["mcnemar"]
        ],
    )


def _errors(results: Results, figures: Collection[str]) -> Iterator[Block]:
    sheets, classes = results.findings["scores"], results.classes
    yield Heading("Errors")
    yield from _pictures(figures, "confusion", "confusion counts")
    actual = np.sum(sheets["svm"]["confusion"], axis=1)
    rows = [
        [
            name,
            f"{actual[c]:,}",
            *(f"{_shown(s['precision'][c])} / {_shown(s['recall'][c])}" for s in sheets.values()),
        ]
        for c, name in enumerate(classes)
    ]
    yield Grid(
        ["Class", "Rows", *(TITLES[name] for name in sheets)],
        rows,
        "Precision and recall by class" * (len(classes) > 10),
    )
    text = "By class, each cell is precision / recall."
    if any(UNDEFINED in cell for row in rows for cell in row[2:]):
        text += f" A {UNDEFINED} is undefined: the model never predicts that class, or no scored row has it."
    yield Paragraph(text)
    counts = np.array([sheet["confusion"] for sheet in sheets.values()])
    mistakes = counts.sum(axis=0) * ~np.eye(len(classes), dtype=bool)
    worst = np.unravel_index(
        np.argsort(-mistakes, axis=None, kind="stable")[: min(np.count_nonzero(mistakes), 12)],
        mistakes.shape,
    )
    if mistakes.any():
        rows = [
            [f"{classes[a]} taken for {classes[b]}", *map(str, counts[:, a, b])]
            for a, b in zip(*worst, strict=True)
        ]
        yield Grid(["Mistake", *(TITLES[name] for name in sheets)], rows, "The commonest mistakes")


def _columns(results: Results) -> Iterator[Block]:
    findings, classes = results.findings, results.classes
    yield Heading("Which columns matter")
    yield Pictures({"importance": "Permutation importance by column"})
    yield Paragraph(
        f"Measured for {NAMES[findings['lead']]} on the {results.scored_on}. "
        "Columns that carry the same information can each look unimportant."
    )
    if len(classes) == 2:
        header = [f"Weight toward {classes[1]}"]
        rows = [
            [entry["input"], f"{np.diff(entry['weights'])[0]:.3f}"] for entry in findings["weights"]
        ]
    else:
        header = ["Most toward", "Most against"]
        rows = [
            [
                e["input"],
                *(
                    f"{classes[c]} ({e['weights'][c]:.2f})"
                    for c in (np.argmax(e["weights"]), np.argmin(e["weights"]))
                ),
            ]
            for e in findings["weights"]
        ]
    yield Grid(
        ["Input", *header], rows, "The perceptron's largest weights, per unit of scaled input"
    )


def _training(results: Results, figures: Collection[str]) -> Iterator[Block]:
    shared = results.searches["svm"]
    yield Heading("Training and search")
    rows = []
    for name, facts in results.searches.items():
        fit = {key.replace("_", " "): value for key, value in facts["fit"].items()}
        rows.append(
            [
                TITLES[name],
                _setting(facts["setting"]) or f"the {facts['solver']} method",
                facts["status"],
                _setting(fit),
            ]
        )
    yield Grid(["Model", "Setting", "Stopped", "Final fit"], rows, numbers=False)
    if "rank" in shared["fit"]:
        yield Paragraph(
            f"With more than {results.params['svm']['max_exact_rows']:,} training rows (svm.max_exact_rows), "
            f"the SVM's kernel is a low-rank approximation (rank {shared['fit']['rank']}), built from an exact "
            "fit on a sample and refitted on all the rows by the linear solver."
        )
    yield from _pictures(figures, "curve", "progress of training")
    yield from _pictures(figures, "search", "scores of the candidate settings")
    text = f"All three models met the same {len(shared['fold_scores'])} folds"
    if shared["search_rows"] < results.train_rows:
        text += f" of a sample of {shared['search_rows']:,} training rows, and were then refitted on all of them"
    yield Paragraph(
        f"{text}. The chosen setting is ringed; near-ties go to the simpler one. Hollow points were "
        "dropped early, so their scores rest on fewer folds or on a smaller sample."
    )
    rows = [
        [
            TITLES[name],
            _setting(c["setting"]),
            _shown(c["score"]),
            str(c["folds"] or "sample"),
            c["fate"] + ", unconverged" * (not c["converged"]),
        ]
        for name, facts in results.searches.items()
        for c in facts["candidates"]
    ]
    yield Grid(
        ["Model", "Setting", "Score", "Folds", "Fate"], rows, "Every candidate", numbers=False
    )


def _notes(results: Results) -> Iterator[Block]:
    data = results.data
    how = {
        None: "at random within each class",
        "group": "by whole groups of",
        "time": "as the latest by",
    }[data["split_by"]]
    how = (
        f"from {data['test_file']}"
        if data["test_file"]
        else f"held out {how}" + f" {quoted(data['split_column'])}" * bool(data["split_by"])
    )
    split = (
        f"Training rows: {results.train_rows:,}. Test rows: {data['test_rows']:,}"
        + f", {how}" * bool(data["test_rows"])
    )
    sizes = ", ".join(
        f"{quoted(n)} {count:,}"
        for n, count in zip(results.classes, results.findings["class_rows"], strict=True)
    )
    yield Heading("Notes on the data")
    yield Bullets([f"{split}.", f"Training rows by class: {sizes}.", *data["notes"]])


def _settings(results: Results) -> Iterator[Block]:
    data, rows, changed = results.data, [], []
    # Files go by name and hash: a folder would differ from one machine to the next.
    names = {"data.path": data["file"], "data.test": data["test_file"] or NO_TEST_FILE}
    for key, option in OPTIONS.items():
        section, _, name = key.rpartition(".")
        value = names.get(key, (results.params[section] if section else results.params)[name])
        rows.append([key, value if isinstance(value, str) else to_json(value)])
        changed += [" = ".join(rows[-1])] * (value != option.default and key not in names)
    yield Heading("How this report was made")
    hashes = [
        f"SHA-256 of {data[f'{p}file']}: {data[f'{p}sha256']}"
        for p in ("", "test_")
        if data[f"{p}file"]
    ]
    yield Bullets([*hashes, f"Settings changed from the defaults: {'; '.join(changed) or 'none'}."])
    yield Grid(["Setting", "Value"], rows, "All settings", numbers=False)


def document(results: Results, figures: Collection[str]) -> list[Block]:
    data = results.data
    title = (
        results.params["report"]["title"] or f"{data['file']}: predicting {data['recipe']['label']}"
    )
    size = f"{results.total_rows:,} rows, {len(results.features):,} features, {len(results.classes)} classes."
    return [
        Heading(title, 1),
        Paragraph(size),
        Heading("Verdict"),
        *verdict(results),
        *_maps(results, figures),
        *_scores(results),
        *_errors(results, figures),
        *_columns(results),
        *_training(results, figures),
        *_notes(results),
        *_settings(results),
    ]
