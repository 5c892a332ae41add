"""A BERT or RoBERTa model as its publisher ships it."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from carpeos.errors import ModelUnavailable

FILES = ("config.json", "tokenizer.json", "model.safetensors")
_POSITIONS = "embeddings.position_embeddings.weight"


@attrs.frozen(kw_only=True)
class Checkpoint:
    config: Mapping[str, Any]
    tokenizer: str
    """The text of `tokenizer.json`."""
    tensors: Mapping[str, NDArray[np.float32]]
    """Named as in transformers' `BertModel`: `encoder.layer.0.attention.self.query.weight`."""

    @property
    def head(self) -> dict[str, NDArray[np.float32]]:
        """The tensors that sit on top of the encoder, such as a pooler or a classifier."""
        return {name: value for name, value in self.tensors.items() if not name.startswith(("embeddings.", "encoder."))}


def read_checkpoint(folder: Path) -> Checkpoint:
    config_file, tokenizer_file, weights_file = (folder / name for name in FILES)
    try:
        config = json.loads(config_file.read_text(encoding="utf-8-sig"))
        tokenizer = tokenizer_file.read_text(encoding="utf-8-sig")
        tensors = load_file(weights_file)
    except (OSError, ValueError, SafetensorError) as error:
        raise ModelUnavailable(f"Cannot read the model in {folder}: {error}. It needs {', '.join(FILES)}.") from error
    if not isinstance(config, dict) or (family := config.get("model_type")) not in ("bert", "roberta"):
        raise ModelUnavailable(f"The model in {folder} is not of the BERT family.")
    named = {name.removeprefix(f"{family}."): value.astype(np.float32, copy=False) for name, value in tensors.items()}
    if family == "roberta" and _POSITIONS in named:
        # RoBERTa is BERT, but that its positions count from after the padding token's id.
        named[_POSITIONS] = named[_POSITIONS][config.get("pad_token_id", 1) + 1 :]
    return Checkpoint(config=config, tokenizer=tokenizer, tensors=named)
