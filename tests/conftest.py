import os
import shutil
import tempfile

# Before NumPy and JAX load: one compile cache for the whole run, away from the user's own.
if "PYTEST_XDIST_WORKER" not in os.environ:
    os.environ["XDG_CACHE_HOME_BEFORE"] = os.environ.get(
        "XDG_CACHE_HOME", os.path.expanduser("~/.cache")
    )
    os.environ["XDG_CACHE_HOME"] = tempfile.mkdtemp()
os.environ["JAX_COMPILATION_CACHE_DIR"] = os.path.join(os.environ["XDG_CACHE_HOME"], "separatrix")
os.environ |= {
    "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    "OPENBLAS_NUM_THREADS": "1",
    "MPLBACKEND": "agg",
}
os.environ.pop("SEPARATRIX_SCHEDULER", None)

import pytest
from hypothesis import settings
from support import QUICK, commit, lay_out, sh

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_unconfigure():
    if "PYTEST_XDIST_WORKER" not in os.environ:
        shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)


@pytest.fixture(scope="session")
def committed(tmp_path_factory):
    """A git repository in which `dvc repro` has run on circles, with the results committed."""
    root = lay_out(tmp_path_factory.mktemp("committed"), QUICK)
    sh(root, "git", "init")
    sh(root, "dvc", "repro")
    commit(root)
    return root


@pytest.fixture
def project(committed, tmp_path):
    return shutil.copytree(committed, tmp_path / "project")
