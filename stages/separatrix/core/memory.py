"""Results that several threads ask for, worked out once."""

import hashlib
from collections.abc import Callable
from functools import lru_cache
from threading import Lock
from typing import Any

import numpy as np


class Memory:
    """Keeps the `size` latest results, by the contents of the arrays that they were made from."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._lock = Lock()
        self._slot: Callable[[bytes], tuple[Lock, list[Any]]] = lru_cache(size)(
            lambda _: (Lock(), [])
        )

    def __reduce__(self) -> tuple[type, tuple[int]]:
        """A cluster's worker starts with nothing: locks cannot be sent."""
        return Memory, (self._size,)

    def recall(self, function: Callable[..., Any], *arrays: np.ndarray) -> Any:
        digest = hashlib.sha256(repr([function, *(each.shape for each in arrays)]).encode())
        for each in arrays:
            digest.update(np.ascontiguousarray(each).data)
        with self._lock:
            lock, result = self._slot(digest.digest())
        with lock:
            if not result:
                result.append(function(*arrays))
        return result[0]
