"""What `separatrix check` lets pass between machines, and what it does not."""

import io
import json
import re
import shutil
from fnmatch import filter as matching
from functools import reduce
from operator import getitem

import msgspec
import pytest
from PIL import Image, ImageOps, PngImagePlugin
from support import edit

from separatrix.command.compare import compare_reports
from separatrix.command.likeness import compare_figures
from separatrix.command.tolerances import (
    COMPARED,
    LEARNED_FIGURE,
    compare_summaries,
    facts,
)
from separatrix.records.findings import ErrorSheet
from separatrix.records.summary import AnySummary


@pytest.fixture
def reports(committed, tmp_path):
    return shutil.copytree(committed / "reports", tmp_path / "reports")


@pytest.fixture
def summary(committed):
    return msgspec.json.decode((committed / "reports/summary.json").read_bytes(), type=AnySummary)


def named(reports, committed):
    return [d.what for d in compare_reports(reports, committed / "reports", exact=False)]


def altered(summary, path, change):
    content = json.loads(msgspec.json.encode(summary))
    *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
    parent = reduce(getitem, parents, content)
    parent[last] = change(parent[last])
    return msgspec.json.decode(json.dumps(content), type=AnySummary)


def spoiled(path, spoil):
    """With its title kept, so that only the pixels can give it away."""
    image, info, out = Image.open(path), PngImagePlugin.PngInfo(), io.BytesIO()
    info.add_text("Title", image.info["Title"])
    spoil(image).save(out, "png", pnginfo=info, compress_level=1)
    return out.getvalue()


def axes_only(image):
    wide, tall = image.size
    image.paste("white", (wide * 15 // 100, tall * 12 // 100, wide * 97 // 100, tall * 82 // 100))
    return image


BLANKS = {
    "white": lambda image: Image.new("RGB", image.size, "white"),
    "its mean colour": lambda image: image.resize((1, 1), Image.Resampling.BOX).resize(image.size),
    "transparent": lambda image: Image.merge("RGBA", [*image.split(), Image.new("L", image.size)]),
    "axes only": axes_only,
    "inverted": ImageOps.invert,
}


@pytest.mark.parametrize("blank", BLANKS)
def test_every_blanked_figure_fails_at_the_widest_tolerance(committed, blank):
    figures = list((committed / "reports/figures").iterdir())
    passed = [
        path.name
        for path in figures
        if not compare_figures("", spoiled(path, BLANKS[blank]), path.read_bytes(), LEARNED_FIGURE)
    ]
    assert len(figures) > 10 and not passed


@pytest.mark.parametrize(
    ("name", "spoil"),
    [
        ("map_svm", lambda path: shutil.copy(path.with_stem("map_mlp"), path)),
        ("proof", lambda path: path.unlink()),
        ("accuracy", lambda path: path.write_bytes(path.read_bytes()[:2000])),
        ("extra", lambda path: shutil.copy(path.with_stem("accuracy"), path)),
    ],
)
def test_a_swapped_missing_damaged_or_extra_figure(reports, committed, name, spoil):
    spoil(reports / f"figures/{name}.png")
    assert f"figures/{name}.png" in named(reports, committed)


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("report.md", "do it? No.", "do it? Yes."),
        ("report.md", "help? Yes.", "help? Cannot tell."),
        ("report.md", "Verdict", "Opinion"),
        ("report.md", "| finished", "| dropped"),
        ("report.html", "do it? No.", "do it? Yes."),
        ("report.html", "</main>", "<p>Approved.</p></main>"),
        ("metrics.json", '"cv_score": 0.', '"cv_score": 0.0'),
        ("plots/curve_mlp.json", '"step": ', '"step": 1'),
        ("summary.json", '"label"', '"lapel"'),
    ],
)
def test_any_edit_to_the_text_fails(reports, committed, name, old, new):
    edit(reports / name, old, new)
    assert named(reports, committed) == [name]


def test_a_figure_blanked_only_in_the_page(reports, committed):
    page = (reports / "report.html").read_text()
    for content in ("<svg></svg>", ""):
        changed = re.sub(r"(?<=<!--part accuracy-->).*?(?=<!--end-->)", content, page)
        (reports / "report.html").write_text(changed)
        assert named(reports, committed) == ["report.html: accuracy"]


def test_from_identical_models_no_word_of_a_figure_may_differ(reports, committed):
    edit(reports / "report.html", ">Largest class</text>", ">Worst model</text>")
    found = compare_reports(reports, committed / "reports", exact=True)
    assert [difference.what for difference in found] == ["report.html: accuracy"]


@pytest.mark.parametrize(
    ("path", "change", "excused"),
    [
        ("findings.scores.svm.accuracy", lambda score: score - 1 / 60, True),
        ("findings.scores.svm.accuracy", lambda score: score - 3 / 60, False),
        # Near a half, a score's standard error is large, and still a convex model gets no more room.
        ("findings.scores.perceptron.accuracy", lambda score: score + 3 / 60, False),
        ("findings.cross_validation.mlp.score", lambda score: score - 0.2, False),
        ("findings.verdict.curve.comparison.gain", lambda gain: -gain, False),
        ("findings.verdict.recommended", lambda _: "perceptron", False),
        ("findings.separability.kind", lambda _: "Undecided", False),
        ("findings.guessing.accuracy", lambda score: score + 0.01, False),
        ("maps.map.svm.fidelity.agreement", lambda share: share - 0.05, True),
        ("maps.map.svm.fidelity.agreement", lambda share: share - 0.07, False),
        ("searches.mlp.status", lambda _: "stalled", False),
        ("searches.mlp.fit.steps", lambda steps: steps + 100, True),
        ("table.train_rows", lambda rows: rows + 1, False),
    ],
)
def test_the_tolerances_between_machines(summary, path, change, excused):
    other = altered(summary, path, change)
    found = [d.what for d in compare_summaries(other, summary, exact=False)]
    assert found == ([] if excused else [path])
    assert [d.what for d in compare_summaries(other, summary, exact=True)] == [path]


def test_a_model_that_is_not_convex_gets_two_standard_errors(summary):
    path = "findings.scores.mlp.accuracy"
    half, near, far = (altered(summary, path, lambda _, s=s: s) for s in (0.5, 0.62, 0.64))
    assert not list(compare_summaries(near, half, exact=False))
    assert list(compare_summaries(far, half, exact=False))


def test_every_rule_meets_a_fact(summary):
    of_numbers = [f"findings.scores.svm.{field}" for field in ErrorSheet.__struct_fields__]
    paths = facts(summary) | dict.fromkeys(of_numbers)
    assert [rule for rule in COMPARED if not matching(paths, rule)] == []
