"""How the exports speak of a record. Their reader may not be the person who said it."""

from datetime import UTC, datetime

from carpeos.domain.record import Record, Source
from carpeos_adapters.exports.markdown import inline

_SPEAKERS = {"human": "The user", "assistant": "The assistant", "tool": "A tool"}


def day(moment: datetime) -> str:
    return moment.astimezone(UTC).date().isoformat()


def kind_of(record: Record) -> str:
    return record.kind.removesuffix("_candidate")


def citations(record: Record) -> list[Source]:
    """The turns that it quotes, in the order in which they were said."""
    return [source for source in (record.source.proposal, record.source) if source and source.quote]


def attribution(source: Source, said_at: datetime) -> str:
    """As Markdown."""
    host = {"carpeos": "with `carpeos remember`", "generic": "", None: ""}.get(
        source.provider, f"in a {inline(source.provider or '')} session"
    )
    return ", ".join(filter(None, [inline(source.name or _SPEAKERS[source.speaker]), host, day(said_at)]))


def standing(record: Record) -> str:
    """A sentence for whatever is not in force, and nothing for what is."""
    if record.retracted_at:
        return f"Retracted on {day(record.retracted_at)}. It is no longer in force."
    return {
        "outdated": "Outdated by something said later. It is no longer in force.",
        "held": "Held for review. It is not in force.",
        "draft": "A draft that nobody has accepted. It is not in force.",
        "conflicted": "In conflict. It is not in force until a person settles that.",
    }.get(record.status, "")
