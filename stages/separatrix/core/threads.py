"""Work spread over the cores. Compiled programs, NumPy and Arrow release the interpreter lock."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

MOST_THREADS = 16  # each may hold a copy of the search's rows
THREADED_ROWS = 10_000


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def workers() -> int:
    return min(cores(), MOST_THREADS)


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    items = list(items)
    if len(items) < 2:
        return [function(item) for item in items]
    with ThreadPoolExecutor(workers()) as pool:
        return list(pool.map(function, items))


def by_column(function: Callable[[Item], Result], items: Iterable[Item], rows: int) -> list[Result]:
    """Work on a short column is mostly Python, and threads would only queue for its lock."""
    return in_threads(function, items) if rows >= THREADED_ROWS else list(map(function, items))
