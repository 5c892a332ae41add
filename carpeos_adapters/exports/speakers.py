"""Whose words a record holds, in plain English. The terminal and the exports share this."""

from carpeos.domain.record import Record, Source, citation_of

_NOT_THE_PERSON = {
    "script": "a script",
    "scheduled": "a prompt that the assistant scheduled",
    "host": "the host's own prompt",
    "template": "a command's template",
    "paste": "pasted text",
    "file": "an included file",
}


def speaker_named(source: Source, person: str, reasons: tuple[str, ...] = ()) -> str:
    """`person` is what the reader calls the person. A memory that was found in a paste has that among its `reasons`."""
    if source.speaker == "human":
        return source.name or person
    if source.path:
        return citation_of(source)
    marks = (_NOT_THE_PERSON[each] for each in (source.name, *reasons) if each in _NOT_THE_PERSON)
    return next(marks, None) or source.name or ("the assistant" if source.speaker == "assistant" else "a tool")


def suspected_source(record: Record) -> str | None:
    """For words that came as the person's, and are held because they read like another's."""
    marks = (_NOT_THE_PERSON[each] for each in record.reasons if each in _NOT_THE_PERSON)
    return next(marks, None) if record.source.speaker == "human" and record.status == "held" else None


def is_agents_claim(record: Record) -> bool:
    """Its statement is the agent's. Its quote, if it has one, is the person's."""
    return record.kind == "claim" and record.source.speaker != "human"
