"""How far a rebuilt report may differ from the committed one.

Another processor rounds differently, and a network's training magnifies that. Where the rebuilt
models are identical to the recorded ones there is no such excuse, and the text must be equal.
"""

import json
import re
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

SCORE = 0.02  # or this many scored rows, whichever is more
SCORE_ROWS = 2.5
NETWORK_ERRORS = 2  # standard errors: elsewhere its training takes another path altogether
AGREEMENT = 0.06
FIGURE = 0.05  # mean difference in colour between thumbnails, out of 1
LEARNED_FIGURE = 0.15
CURVE = "Does a curve help? "
NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?%?")
# Which candidates were dropped, or which column comes ninth, can turn on a single row.
DETAIL_SECTIONS = ("Errors", "Which columns matter", "Training and search")
EXACT_SECTIONS = ("Notes on the data", "How this report was made")


class Difference(NamedTuple):
    what: str
    committed: str
    now: str


def _metrics(old: Path, new: Path, tolerance: float, network: float) -> Iterator[Difference]:
    before, after = (
        {
            f"{group}.{key}": value
            for group, entries in json.loads(path.read_bytes()).items()
            for key, value in entries.items()
        }
        for path in (old, new)
    )
    for key in {**before, **after}:
        a, b = before.get(key, "absent"), after.get(key, "absent")
        allowed = network if key.startswith("mlp.") else tolerance
        if tolerance and key.endswith("map_agreement"):
            allowed = max(network, AGREEMENT)
        if abs(a - b) > allowed if isinstance(a, float) and isinstance(b, float) else a != b:
            yield Difference(f"metrics.json: {key}", json.dumps(a), json.dumps(b))


def _sections(path: Path) -> dict[str, list[str]]:
    parts = re.split(r"^## ", path.read_text("utf-8"), flags=re.MULTILINE)
    return {part.partition("\n")[0]: [line for line in part.split("\n") if line] for part in parts}


def _essence(section: str, lines: list[str]) -> list[str]:
    """The part of a section that rounding should not reword."""
    if section == "Verdict":
        # Which of two level models has the top score is chance; the answers in bold are not.
        return [
            re.sub(r"(?<=Which model\? )(.*?\*\*).*| It finds none of.*", r"\1", line)
            for line in lines
        ]
    if section in DETAIL_SECTIONS:
        return [line for line in lines if not re.match(r"\||</?details|By class", line)]
    if section.startswith("Where each"):
        # The surface is chosen, and its axes described, from the models' outputs.
        return [line for line in lines if "figures/" in line]
    return [line for line in lines if not re.match(r"\| \w[\w ]* and ", line)]


def _alike(a: str, b: str, tolerance: float) -> bool:
    if any(CURVE + "Cannot tell." in line for line in (a, b)):
        # An interval's end can cross the threshold; a turn from yes to no takes more than that.
        a, b = (line.partition(".**")[2] for line in (a, b))
    if NUMBER.sub("#", a) != NUMBER.sub("#", b):
        return False
    shares = [
        (x, y) for x, y in zip(NUMBER.findall(a), NUMBER.findall(b), strict=True) if x.endswith("%")
    ]
    # An interval's ends move further than the score does.
    return all(
        abs(float(x[:-1].replace(",", "")) - float(y.strip("%").replace(",", "")))
        <= 150 * tolerance
        for x, y in shares
    )


def _text(old: Path, new: Path, tolerance: float) -> Iterator[Difference]:
    before, after = _sections(old), _sections(new)
    for section in {**before, **after}:
        sides = [side.get(section, []) for side in (before, after)]
        loose = tolerance and section not in EXACT_SECTIONS
        for a, b in zip_longest(
            *(_essence(section, s) if loose else s for s in sides), fillvalue=""
        ):
            if a != b and not (loose and _alike(a, b, tolerance)):
                start = max(
                    next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), 0) - 25,
                    0,
                )
                yield Difference(
                    f"report.md: {section}", a[start : start + 55], b[start : start + 55]
                )
                break


def _figure(old: Path, new: Path, allowed: float) -> Iterator[Difference]:
    with Image.open(old) as a, Image.open(new) as b:
        titles = a.info.get("Title"), b.info.get("Title")
        first, second = (
            np.asarray(i.convert("RGB").resize((32, 32), Image.Resampling.BOX), float)
            for i in (a, b)
        )
    change = np.abs(first - second).mean() / 255
    if titles[0] != titles[1]:
        yield Difference(
            f"figures/{new.name}", f"a picture of {titles[0]}", f"a picture of {titles[1]}"
        )
    elif change > allowed:
        yield Difference(
            f"figures/{new.name}", f"{allowed:.1%} change allowed", f"{change:.1%} changed"
        )


def _score_tolerances(folder: Path) -> tuple[float, float]:
    """For the convex models, and for the network."""
    cells = json.loads((folder / "plots/confusion_mlp.json").read_bytes())
    scored = sum(cell["rows"] for cell in cells)
    right = json.loads((folder / "metrics.json").read_bytes())["mlp"]["test_accuracy"]
    tolerance = max(SCORE, SCORE_ROWS / scored)
    return tolerance, max(tolerance, NETWORK_ERRORS * (right * (1 - right) / scored) ** 0.5)


def compare_reports(old: Path, new: Path, exact: bool) -> Iterator[Difference]:
    before, after = (
        {p.relative_to(f).as_posix() for p in f.glob("*/*") if p.suffix in (".png", ".json")}
        for f in (old, new)
    )
    for name in sorted(before ^ after):
        yield Difference(name, *(("absent", "present")[name in side] for side in (before, after)))
    tolerance, network = (0, 0) if exact else _score_tolerances(new)
    yield from _metrics(old / "metrics.json", new / "metrics.json", tolerance, network)
    yield from _text(old / "report.md", new / "report.md", network)
    learned = any(
        "A learned surface" in (folder / "report.md").read_text("utf-8") for folder in (old, new)
    )
    for name in sorted(before & after):
        if name.endswith(".png"):
            loose = learned and re.match(r"figures/(map_|slice_|disagreement)", name)
            yield from _figure(
                old / name,
                new / name,
                FIGURE / 10 if exact else LEARNED_FIGURE if loose else FIGURE,
            )
        elif exact and (old / name).read_bytes() != (new / name).read_bytes():
            yield Difference(name, "other numbers", "rebuilt from identical models")
