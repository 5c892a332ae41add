"""A person retracts a memory or a claim, or undoes that."""

import attrs

from carpeos.domain.events import Note
from carpeos.domain.review import Correction


@attrs.frozen(kw_only=True)
class Supersession(Correction):
    """The person retracts the targets."""

    replacement: str | None = None
    words: Note | None = None


@attrs.frozen(kw_only=True)
class Restoration(Correction):
    replaces: tuple[str, ...]
    """The Supersessions that no longer hold."""
