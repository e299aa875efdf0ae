from pathlib import Path

import pytest

from separatrix.command.workspace import find
from separatrix.core.errors import InputError


def make(folder):
    (folder / "stages/separatrix").mkdir(parents=True)
    (folder / "dvc.yaml").touch()


def test_the_workspace_around_or_the_only_one_below_is_found(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no workspace at"):
        find(None)
    make(tmp_path / "a")
    assert find(None) == Path("a")
    make(tmp_path / "b")
    with pytest.raises(InputError, match=r"several workspaces here \('a', 'b'\)"):
        find(None)
    assert find(Path("b")) == Path("b")
    monkeypatch.chdir(tmp_path / "b/stages")
    assert find(None) == Path("..")
    with pytest.raises(InputError, match="no workspace at separatrix"):
        find(Path("separatrix"))
