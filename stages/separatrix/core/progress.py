"""A status line for long work: shown on a terminal, absent from logs."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress(title: str, unit: str = "") -> Iterator[Callable[[int], object]]:
    """Yields a function that counts finished units. The clock ticks even while one is running."""
    if not sys.stderr.isatty():
        yield lambda count: None
        return
    from tqdm import tqdm

    layout = "{desc}: " + ("{n} " + unit + ", " if unit else "") + "{elapsed}"
    finished = threading.Event()
    with tqdm(desc=title, bar_format=layout, leave=False) as line:

        def tick() -> None:
            while not finished.wait(1):
                line.refresh()

        threading.Thread(target=tick, daemon=True).start()
        try:
            yield line.update
        finally:
            finished.set()
