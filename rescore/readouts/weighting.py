"""How much each training signal counts."""

import numpy as np

# "balanced" gives every class the same total; a dict has a weight for each class's number.
ClassWeight = str | dict[int, float] | None


def is_uneven(sizes: np.ndarray | list[int]) -> bool:
    return max(sizes) > 10 * min(sizes)


def signal_weights(classes: np.ndarray, class_weight: ClassWeight) -> np.ndarray:
    """Their mean is 1."""
    if isinstance(class_weight, dict):
        weights = np.array([class_weight[index] for index in classes], dtype=float)
    else:
        weights = 1 / np.bincount(classes)[classes] if class_weight else np.ones(len(classes))
    return weights / weights.mean()
