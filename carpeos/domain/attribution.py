"""Words that came as the person's and are not, such as a script's prompt or a paste; or that are not for others."""

import attrs

from carpeos.domain.candidate import Span
from carpeos.domain.events import Event
from carpeos.domain.turn import Speaker


@attrs.frozen(kw_only=True)
class Attribution(Event):
    """Of those about one turn or one sighting, the highest rank counts."""

    evidence_id: str
    sighting_id: str | None = None
    """Set when the host's record disowns this whole sighting. Otherwise the spans hold for every sighting."""
    speaker: Speaker = "tool"
    """Who wrote what is disowned."""
    foreign: tuple[Span, ...] = ()
    """Marked as another's: what was found there is rejected."""
    doubtful: tuple[Span, ...] = ()
    """Reads like another's: what was found there is held."""
    private: tuple[Span, ...] = ()
    """The person's own, and not for others: what was found there is private."""
    reason: str
    policy: str
    rank: int

    @property
    def about(self) -> tuple[str, ...]:
        return (self.evidence_id,)
