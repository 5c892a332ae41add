"""How the exports speak of a record. Their reader may not be the person who said it."""

from carpeos.app.share import limits_in_words
from carpeos.domain.guarding import Guard, Trigger
from carpeos.domain.policies.subjects import subjects_of
from carpeos.domain.record import Record, Source, local_day, writer_named
from carpeos_adapters.exports.markdown import inline
from carpeos_adapters.exports.names import title_of
from carpeos_adapters.exports.speakers import is_agents_claim, speaker_named, suspected_source


def kind_of(record: Record) -> str:
    return record.kind.removesuffix("_candidate")


def title(record: Record) -> str:
    """Fit for a file's name. A lesson goes by its error."""
    if record.private:
        return "Private note"
    return title_of(record.statement.partition("\n")[0] if record.kind == "lesson" else record.statement)


def subjects(record: Record) -> tuple[str, ...]:
    """Each may become a file's name."""
    return () if record.private or record.kind == "lesson" else subjects_of(record.statement)


def citations(record: Record) -> list[Source]:
    """The turns that it quotes, in the order in which they were said."""
    return [source for source in (record.source.proposal, record.source) if source and source.quote]


def attribution(source: Source, record: Record) -> str:
    """Who said one of the record's citations, as Markdown."""
    if is_agents_claim(record):
        return f"The user, as quoted by an agent on {local_day(record.said_at)}"
    suspected = suspected_source(record) if source is record.source else None
    who = f"Perhaps {suspected}" if suspected else speaker_named(source, "the user", record.reasons)
    if record.kind == "lesson":
        who = "the output of a command that the assistant ran"
    if who != source.name:
        who = who[0].upper() + who[1:]
    host = {"carpeos": "with `carpeos remember`", "generic": "", None: ""}.get(
        source.provider, f"in a {inline(source.provider or '')} session"
    )
    return ", ".join(filter(None, [inline(who), host, local_day(record.said_at)]))


def authorship(record: Record) -> str:
    """A few words for a statement that is not in the person's own, and nothing for one that is."""
    if is_agents_claim(record):
        return "proposed by an agent"
    if record.worded_by:
        return f"worded by {writer_named(record.worded_by)}"
    return "proposed by the assistant and approved by the user" if record.source.proposal else ""


def statement_of(record: Record) -> str:
    """As Markdown. A lesson has a paragraph for each of its lines."""
    lines = record.statement.split("\n") if record.kind == "lesson" else [record.statement]
    return "\n\n".join(map(inline, lines))


def caveats(record: Record) -> str:
    """Whose wording it is, and where and how long it holds, as Markdown."""
    whose, limits = authorship(record), limits_in_words(record)
    sentences = (
        whose and f"{whose.capitalize()}.",
        limits and f"Applies only {limits}.",
        *(f"Replaced on the unmerged branch {branch}." for branch in record.replaced_on),
    )
    return inline(" ".join(sentences))


def guarded(record: Record) -> list[str]:
    """What the person or the reader has set for the guard, as Markdown. What the rule's words ban is not listed."""
    guard = record.guard or Guard()

    def line(trigger: Trigger, *, deny: bool) -> str:
        return f"Refuses the {trigger.kind} {inline(trigger.glob)} {'every time' if deny else 'once in a session'}"

    readers = record.triggers if guard.derived != "off" else ()
    derived = {"off": ["Its own words stop nothing."], "deny": ["Refuses what its own words ban every time."]}
    return [
        *(f"{line(each, deny=each.deny)}." for each in guard.triggers),
        *(f"{line(each, deny=guard.derived == 'deny')}, as a model reads the rule." for each in readers),
        *derived.get(guard.derived, []),
    ]


def standing(record: Record) -> str:
    """A sentence for whatever is not in force, and nothing for what is."""
    if record.retracted_at:
        return f"Retracted on {local_day(record.retracted_at)}. It is no longer in force."
    return {
        "expired": "Its end has passed. It is no longer in force.",
        "outdated": "Outdated by something said later. It is no longer in force.",
        "held": "Held for review. It is not in force.",
        "draft": "A draft that nobody has accepted. It is not in force.",
        "unverified": "The assistant's account of an error and its fix. It is unverified, and not the user's word.",
        "conflicted": "In conflict. It is not in force until a person settles that.",
    }.get(record.status, "")
