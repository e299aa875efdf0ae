"""Set-up shared by the stages and the command: these own their process, as a library does not."""

import gc
import io
import os
import re
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from separatrix.core.errors import InputError


def compile_cache() -> Path | None:
    """A folder that only this user can write to, since it holds executable code."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "separatrix"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        found = folder.stat()
    except (OSError, RuntimeError):
        return None
    private = os.name != "posix" or (found.st_uid == os.getuid() and not found.st_mode & 0o022)
    return folder if private and os.access(folder, os.W_OK) else None


def _use_compile_cache(name: str) -> None:
    folder, show = compile_cache(), warnings.showwarning
    if folder is None:
        return
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(folder))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0")

    def show_warning(message: Any, *rest: Any, **named: Any) -> None:
        entry = re.match(
            r"Error (reading|writing) persistent compilation cache entry for '(\w+)'", str(message)
        )
        if not entry:
            return show(message, *rest, **named)
        # JAX compiles afresh, but would leave the bad entry to fail again on every run.
        for path in folder.glob(f"{entry[2]}-*"):
            with suppress(OSError):
                path.unlink()
        print(f"{name}: error {entry[1]} the compile cache; the entry is rebuilt.", file=sys.stderr)
        return None

    warnings.showwarning = show_warning


def keep_off_gpu() -> None:
    """For a stage with no work for one: merely starting it takes time. Call before JAX loads."""
    os.environ.setdefault("JAX_PLATFORMS", "cpu")


@contextmanager
def owning_process(name: str, abrupt: bool = True) -> Iterator[None]:
    """Turn what a user can put right into one line on stderr and a non-zero exit."""

    def interrupted(*_: object) -> None:
        # Raising would wait for the fits that other threads are in the middle of.
        os.write(2, f"\n{name}: interrupted. Run the command again to go on.\n".encode())
        os._exit(130)

    if abrupt:
        signal.signal(signal.SIGINT, interrupted)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the console cannot show
    # The cores are shared out by task; BLAS threads that spin beside them only take time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    # Collecting while the large libraries load, and again at exit, is a fifth of a short run.
    gc.set_threshold(200_000)
    _use_compile_cache(name)
    try:
        yield
    except InputError as error:
        sys.exit(f"{name}: {error}")
    except KeyboardInterrupt:
        interrupted()
    except MemoryError:
        sys.exit(f"{name}: out of memory. Use fewer rows or columns, or a larger machine.")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"{name}: {place}{error.strerror or error}. Put that right and run it again.")
    finally:
        gc.freeze()
