"""From logits to probabilities. The last axis is the classes."""

from typing import Any

import numpy as np


def softmax(logits: Any) -> Any:
    """For NumPy and JAX arrays alike."""
    xp = logits.__array_namespace__()
    raised = xp.exp(logits - xp.max(logits, axis=-1, keepdims=True))
    return raised / xp.sum(raised, axis=-1, keepdims=True)


def log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)))
