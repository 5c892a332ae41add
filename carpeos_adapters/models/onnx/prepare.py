"""Fetches a model, from Hugging Face or a folder, and turns it into the files that `runtime` loads."""

import os
import tempfile
from pathlib import Path

import numpy as np

from carpeos.errors import ModelUnavailable, StorageUnavailable
from carpeos_adapters.models.onnx.checkpoint import FILES, Checkpoint, read_checkpoint
from carpeos_adapters.models.onnx.graph import encoder_graph, word_table
from carpeos_adapters.models.onnx.spec import GRAPH, HEAD, WORDS, ModelSpec
from carpeos_adapters.models.onnx.tokenizer import write_tokenizer
from carpeos_adapters.proxies import spell_out_socks


def prepare(spec: ModelSpec, source: Path | None = None, *, progress_bar: bool = False) -> None:
    """With a source folder, no network is used. A reader sees each file whole or not at all."""
    original = _find(spec, source) if source else _download(spec, progress_bar)
    checkpoint = read_checkpoint(original)
    try:
        _write(spec.adjust(checkpoint) if spec.adjust else checkpoint, spec.folder)
    except (KeyError, ValueError) as error:
        raise ModelUnavailable(f"The files in {original} are not those of {spec.repository}: {error}.") from error
    except OSError as error:
        raise StorageUnavailable(
            f"Cannot write to {spec.folder}: {error.strerror}. Set CARPEOS_MODELS to use another folder."
        ) from error


def _find(spec: ModelSpec, source: Path) -> Path:
    name = spec.repository.rpartition("/")[2]
    for folder in (source / spec.repository, source / name, source.resolve()):
        if folder.name == name and folder.is_dir():
            return folder
    raise ModelUnavailable(f"{source} has no folder {name}. Put {', '.join(FILES)} of {spec.repository} in one.")


def _download(spec: ModelSpec, progress_bar: bool) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "0" if progress_bar else "1")
    # The Xet client has a network stack of its own, apart from the proxy and certificates that the rest uses.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    spell_out_socks()
    from huggingface_hub import hf_hub_download

    try:
        # The models are public, so the person's token stays at home.
        paths = [hf_hub_download(spec.repository, name, revision=spec.revision, token=False) for name in FILES]
    except Exception as error:  # The client raises its HTTP library's errors, and that library differs by version.
        reason = str(error).partition("\n")[0] or type(error).__name__
        raise ModelUnavailable(
            f"Cannot download {spec.repository}: {reason.rstrip('.')}. "
            "Try again, or use `carpeos model download --from FOLDER`."
        ) from error
    return Path(paths[0]).parent


def _write(checkpoint: Checkpoint, folder: Path) -> None:
    graph = encoder_graph(checkpoint).SerializeToString()
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".preparing-") as scratch:
        staged = Path(scratch)
        (staged / GRAPH).write_bytes(graph)
        np.save(staged / WORDS, word_table(checkpoint))
        np.savez(staged / HEAD, allow_pickle=False, **checkpoint.head)
        write_tokenizer(checkpoint.tokenizer, staged)
        # The graph goes last, so a model counts as ready only when all of it is there.
        for path in sorted(staged.iterdir(), key=lambda path: path.name == GRAPH):
            with path.open("rb+") as file:
                os.fsync(file.fileno())
            path.replace(folder / path.name)
