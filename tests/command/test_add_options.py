"""New options join a user's params.yaml, however it is written, and no line of it changes."""

import pytest
from ruamel.yaml import YAML

from separatrix.command.add_options import add_options
from separatrix.core.errors import InputError
from separatrix.core.settings import Params
from separatrix.pipeline.params import OPTIONS, all_values, params_text

WRITTEN_BY_HAND = {
    "four spaces": "svm:\n    # Mine.\n    C: 3  # tried 1\n",
    "a block list": "mlp:\n  hidden:\n  - - 8\n    - 8\n  # About the rate.\n  rate: 0.1\n",
    "a list over two lines": "svm:\n  kernel: [linear,\n    rbf]\nseed: 4\n",
    "a block of text": "report:\n  title: |\n    Two\n    lines\nseed: 4\n",
    "no last line end": "---\nverdict:\n  margin: 0.5",
    "Windows line ends": "seed: 4\r\nsearch:\r\n  folds: 3  # é\r\n",
    "an alias": "perceptron:\n  C: &cost 3\nsvm:\n  C: *cost\n",
}


def values(text):
    return all_values(Params(YAML(typ="safe").load(text)))


@pytest.mark.parametrize("style", WRITTEN_BY_HAND)
def test_every_option_is_added_and_every_line_is_kept(style):
    old = WRITTEN_BY_HAND[style]
    new, added = add_options(old, OPTIONS)
    assert added and values(new) == values(old)
    rest = iter(new.splitlines())
    assert all(line in rest for line in old.splitlines())
    assert new.count("\r\n") in (0, new.count("\n"))
    assert add_options(new, OPTIONS) == (new, [])


def test_options_and_a_last_section_return_to_their_places():
    whole = params_text({})
    *kept, _ = whole.split("\n\n")
    gone = ("precision:", "  path:", "  folds:", "  tol:")
    lines = [line for line in "\n\n".join(kept).splitlines() if not line.startswith(gone)]
    assert add_options("\n".join(lines), OPTIONS)[0] == whole


@pytest.mark.parametrize(("known", "folds"), [([], 7), (["search.folds"], 5)])
def test_only_an_option_new_to_the_workspace_takes_its_upgrade_value(monkeypatch, known, folds):
    option = OPTIONS["search.folds"]
    changed = option._replace(default=5, about=option.about._replace(upgraded=7))
    monkeypatch.setitem(OPTIONS, "search.folds", changed)
    assert values(add_options("seed: 4\n", known)[0])["search.folds"] == folds


@pytest.mark.parametrize("text", ["svm: {C: 3}\n", "svm: {}\n", '{"seed": 4}\n', "{}\n"])
def test_braces_are_refused_with_advice(text):
    with pytest.raises(InputError, match="one option a line"):
        add_options(text, OPTIONS)
