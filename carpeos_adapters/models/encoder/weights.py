"""The format of the shipped weights: how far training moved each tensor of the base model, and what sits on top.

A matrix's move is stored as two thin int8 factors, `NAME:up` and `NAME:down`, and one float for each rank.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray

from carpeos_adapters.arrays import quantise_rows
from carpeos_adapters.models.onnx.checkpoint import Checkpoint

Tensors = Mapping[str, NDArray[Any]]


def packed(moves: Tensors, rank: int) -> dict[str, NDArray[Any]]:
    """The encoder's matrices at that rank, and everything else as it is."""
    stored: dict[str, NDArray[Any]] = {}
    for name, move in moves.items():
        if name.startswith("encoder.") and move.ndim == 2:
            left, strengths, right = np.linalg.svd(move, full_matrices=False)
            (up, up_scales), (down, down_scales) = quantise_rows(left.T[:rank]), quantise_rows(right[:rank])
            stored |= {f"{name}:up": up, f"{name}:down": down, name: strengths[:rank] * up_scales * down_scales}
        else:
            stored[name] = move
    return stored


def unpacked(weights: Path) -> dict[str, NDArray[np.float32]]:
    """What `packed` was given, less what the rank left out."""
    with np.load(weights) as file:
        stored = {name: value.astype(np.float32) for name, value in file.items()}
    return {
        name: (stored[f"{name}:up"].T * value) @ stored[f"{name}:down"] if f"{name}:up" in stored else value
        for name, value in stored.items()
        if ":" not in name
    }


def merged(base: Checkpoint, weights: Path) -> Checkpoint:
    """The base model, moved as training moved it, with the trained head in place of its own.

    The head sits on the last layer that was trained, so those above it are left out.
    """
    head = base.head
    tensors = {name: value for name, value in base.tensors.items() if name not in head}
    moves = unpacked(weights)
    for name, move in moves.items():
        tensors[name] = tensors[name] + move if name.startswith("encoder.") else move
    layers = 1 + max(int(name.split(".")[2]) for name in moves if name.startswith("encoder."))
    return attrs.evolve(base, config={**base.config, "num_hidden_layers": layers}, tensors=tensors)
