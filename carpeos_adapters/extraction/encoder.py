"""The default offline extractor."""

from pathlib import Path

from carpeos.ports import Extractor


def load_encoder(folder: Path | None = None) -> Extractor | None:
    """None when the prepared model is not on this machine."""
    return None
