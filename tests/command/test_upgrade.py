"""`separatrix upgrade`."""

import hashlib
import json

import pytest
from support import RAW, ROOT, contents

from separatrix.command import manifest
from separatrix.command.init import init
from separatrix.command.upgrade import upgrade
from separatrix.core.errors import InputError


@pytest.fixture
def made(tmp_path):
    assert init(tmp_path / "moons", RAW / "moons.csv", None, None, False) == 0
    return tmp_path / "moons"


def test_upgrade_refreshes_old_files_and_stops_at_edited_ones(made):
    recorded = json.loads((made / manifest.NAME).read_text())
    for name in ("stages/prepare.py", "stages/separatrix/retired.py"):
        (made / name).write_text("# an older release\n")
        recorded["files"][name] = hashlib.sha256(b"# an older release\n").hexdigest()
    (made / manifest.NAME).write_text(json.dumps(recorded))
    (made / "stages/report.py").write_text("# mine\n")
    before = contents(made, ".")
    with pytest.raises(InputError, match=r"edited 'stages/report\.py', so nothing was changed"):
        upgrade(made)
    assert contents(made, ".") == before

    (made / "stages/report.py").unlink()
    kept = contents(made, "params.yaml", "data")
    upgrade(made)
    assert (
        contents(made, "stages") == contents(ROOT, "stages")
        and contents(made, "params.yaml", "data") == kept
    )
