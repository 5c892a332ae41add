"""Chooses the embedder and the reranker. Cheap: no model is loaded before its first use."""

from carpeos.ports import Embedder
from carpeos_adapters.home.settings import switched_off
from carpeos_adapters.models import catalog
from carpeos_adapters.search.local_models import CrossEncoder, LocalEmbedder


def open_embedder(model: str | None = None, api_base: str | None = None) -> Embedder | None:
    """The litellm model of that name, else the local one, which is None until it is downloaded."""
    if model and not switched_off("CARPEOS_AGENTIC_NETWORK"):
        from carpeos_adapters.search.remote import RemoteEmbedder

        return RemoteEmbedder(model, api_base)
    if not catalog.EMBEDDER.is_ready:
        return None
    return LocalEmbedder(
        catalog.EMBEDDER, catalog.MULTILINGUAL_EMBEDDER if catalog.MULTILINGUAL_EMBEDDER.is_ready else None
    )


def open_reranker() -> CrossEncoder | None:
    """None until it is downloaded."""
    return CrossEncoder(catalog.RERANKER) if catalog.RERANKER.is_ready else None
