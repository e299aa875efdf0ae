"""The report's opening answer, in plain sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from separatrix.core.errors import listing, quoted
from separatrix.render.document import Paragraph
from separatrix.render.results import Results

NAMES = {"perceptron": "the perceptron", "mlp": "the neural network", "svm": "the SVM"}


def interval(ends: Any) -> str:
    return f"{ends[0]:.1%} to {ends[1]:.1%}"


def points(comparison: Mapping[str, Any]) -> str:
    gain, low, high = (
        round(100 * value, 1) + 0.0 for value in (comparison["gain"], *comparison["interval"])
    )
    return f"{gain:.1f} points (95% interval {low:.1f} to {high:.1f})"


def _line(results: Results) -> Paragraph:
    found, classes = results.findings["separability"], results.classes
    shape = "straight line" if len(results.features) == 2 else "straight boundary"
    if found["separable"]:
        which = "the two classes" if len(classes) == 2 else "every pair of classes"
        text = f"A {shape} separates {which} in the training rows, checked row by row."
        rows, columns = found["pair_rows"], found["dimensions"]
        if rows <= columns + 1:
            text += (
                f" That is an accident of having more columns ({columns:,}, once encoded) than rows "
                f"({rows:,} in a pair of classes): almost any labels would be separable."
            )
        elif rows <= 2 * (columns + 1):
            text += f" With {rows:,} rows to {columns:,} columns, most random labels would be separable too."
        return Paragraph(text, "Can a line do it? Yes.")
    first, second = (quoted(classes[c]) for c in found["pair"])
    if found["separable"] is None:
        text = f"No proof either way was found for {first} and {second}: they all but touch, or the table is too wide."
        return Paragraph(text, "Can a line do it? Undecided.")
    text = (
        f"No {shape} separates {first} from {second} in the training rows without error: "
        "one point lies in both classes' convex hulls."
    )
    return Paragraph(text, "Can a line do it? No.")


def _curve(results: Results) -> Paragraph:
    curve = results.findings["verdict"]["curve"]
    if curve is None:
        return Paragraph(
            "These settings fit no straight boundary to compare with.", "Does a curve help?"
        )
    # The question is one-sided: how much a curve might lose does not matter.
    useless = curve["interval"][1] <= results.findings["verdict"]["margin"]
    answer = "Yes." if curve["outcome"] == "better" else "No." if useless else "Cannot tell."
    text = (
        f"In cross-validated {results.metric}, the best curved boundary gains {points(curve)} "
        "over the best straight one."
    )
    return Paragraph(text, f"Does a curve help? {answer}")


def _choice(results: Results) -> Paragraph:
    verdict = results.findings["verdict"]
    chosen, best = verdict["recommended"], verdict["best"]
    top = results.searches[best]["cv_score"]
    if chosen is None:
        largest = results.classes[results.findings["guessing"]["class"]]
        text = (
            f"Nothing reliably beats always guessing the largest class, {quoted(largest)}. Guessing has a "
            f"cross-validated {results.metric} of {verdict['guessing']:.1%}; the best model has {top:.1%}, "
            f"which on {results.searches[best]['search_rows']:,} rows is too small a lead or could be luck."
        )
        return Paragraph(text, "Which model? None.")
    text = f"Its cross-validated {results.metric} is {results.searches[chosen]['cv_score']:.1%}"
    if chosen == best:
        text += ", the highest."
    else:
        text += f", and it is the simplest that the top scorer, {NAMES[best]} at {top:.1%}, does not clearly beat."
    for name, comparison in verdict["against"].items():
        pair = f"{NAMES[best]} and {NAMES[name]}"
        sentence = {
            "better": f"{NAMES[best]} is better than {NAMES[name]}",
            "practically the same": f"{pair} are practically the same",
        }.get(comparison["outcome"], f"we cannot tell {pair} apart")
        text += f" {sentence[0].upper()}{sentence[1:]}: the lead is {points(comparison)}."
    return Paragraph(text, f"Which model? Use {NAMES[chosen]}.")


def _quality(results: Results) -> Paragraph:
    lead, guess = results.findings["lead"], results.findings["guessing"]
    sheet = results.findings["scores"][lead]
    text = (
        f"On {int(np.sum(sheet['confusion'])):,} {results.scored_on}, {NAMES[lead]} is right for "
        f"{sheet['accuracy']:.1%} (95% interval {interval(sheet['interval'])}); always guessing "
        f"{quoted(results.classes[guess['class']])} gets {guess['accuracy']:.1%}."
    )
    if results.metric == "balanced accuracy":
        text += (
            f" The search aimed at balanced accuracy, in which each class counts equally: "
            f"{sheet['balanced_accuracy']:.1%} here, against {guess['balanced_accuracy']:.1%} for guessing."
        )
    if not results.data["test_rows"]:
        text += (
            " No rows were held out: these are the rows it trained on, so expect less on new ones."
        )
    if results.params["data"]["scale"] == "none":
        text += " The columns were not scaled."
    if missed := [
        name for name, recall in zip(results.classes, sheet["recall"], strict=True) if recall == 0
    ]:
        text += f" It finds none of: {listing(missed)}."
    return Paragraph(text, "How good is it?")


def verdict(results: Results) -> list[Paragraph]:
    blocks = [_line(results), _curve(results), _choice(results), _quality(results)]
    cautions = [note for note in results.data["notes"] if "almost perfectly" in note][:2]
    cautions += [
        f"The fit of {NAMES[name]} did not converge ({facts['status']})."
        for name, facts in results.searches.items()
        if facts["status"] != "converged"
    ]
    return [*blocks, Paragraph(" ".join(cautions), "Take care.")] if cautions else blocks
