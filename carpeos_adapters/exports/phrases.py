"""How the exports speak of a record. Their reader may not be the person who said it."""

from datetime import datetime

from carpeos.domain.record import Record, Source, local_day
from carpeos_adapters.exports.markdown import inline
from carpeos_adapters.exports.speakers import is_agents_claim, speaker_named, suspected_source


def day(moment: datetime) -> str:
    """The person's own, by their time zone's rules as of that moment, so that summer time changes no file."""
    return local_day(moment)


def kind_of(record: Record) -> str:
    return record.kind.removesuffix("_candidate")


def citations(record: Record) -> list[Source]:
    """The turns that it quotes, in the order in which they were said."""
    return [source for source in (record.source.proposal, record.source) if source and source.quote]


def attribution(source: Source, record: Record) -> str:
    """Who said one of the record's citations, as Markdown."""
    if is_agents_claim(record):
        return f"The user, as quoted by an agent on {day(record.said_at)}"
    suspected = suspected_source(record) if source is record.source else None
    who = f"Perhaps {suspected}" if suspected else speaker_named(source, "the user", record.reasons)
    if who != source.name:
        who = who[0].upper() + who[1:]
    host = {"carpeos": "with `carpeos remember`", "generic": "", None: ""}.get(
        source.provider, f"in a {inline(source.provider or '')} session"
    )
    return ", ".join(filter(None, [inline(who), host, day(record.said_at)]))


def proposer(record: Record) -> str:
    """A sentence for a statement that is not the person's, and nothing for one that is."""
    return "Proposed by an agent, in its own words." if is_agents_claim(record) else ""


def standing(record: Record) -> str:
    """A sentence for whatever is not in force, and nothing for what is."""
    if record.retracted_at:
        return f"Retracted on {day(record.retracted_at)}. It is no longer in force."
    return {
        "expired": "Its end has passed. It is no longer in force.",
        "outdated": "Outdated by something said later. It is no longer in force.",
        "held": "Held for review. It is not in force.",
        "draft": "A draft that nobody has accepted. It is not in force.",
        "conflicted": "In conflict. It is not in force until a person settles that.",
    }.get(record.status, "")
