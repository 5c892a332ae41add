"""Masks credentials in a text before it becomes evidence."""

from carpeos.domain.secrets.announced import mask_announced
from carpeos.domain.secrets.shapes import MASK, mask_for_ids

__all__ = ["MASK", "MASKER", "mask_announced", "mask_for_ids", "mask_secrets"]

MASKER = 2
"""The version of `mask_secrets`."""


def mask_secrets(text: str) -> str:
    """The text with each key, token and password replaced by `[secret]`."""
    return mask_for_ids(mask_announced(text))
