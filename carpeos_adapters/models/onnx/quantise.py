"""Floats as int8, for model weights and stored vectors alike."""

import numpy as np
from numpy.typing import NDArray


def quantise_rows(matrix: NDArray[np.float32], peak: int = 127) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Codes within ±peak and one scale per row, whose product is close to the matrix."""
    scales = (np.maximum(np.abs(matrix).max(axis=1), 1e-12) / peak).astype(np.float32)
    return np.rint(matrix / scales[:, None]).astype(np.int8), scales
