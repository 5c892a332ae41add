"""Records as people read them."""

from __future__ import annotations

import os
import shutil
import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import attrs
import click

from carpeos.app.context.brief import short_id
from carpeos.domain.candidate import Finding
from carpeos.domain.policies.reasons import deciding, explain
from carpeos.domain.record import Record, Source, local_day, local_time, writer_named
from carpeos_adapters.exports.speakers import is_agents_claim, speaker_named, suspected_source
from carpeos_adapters.hosts.registry import ALL_HOSTS, host_named
from carpeos_cli.output import one_line, plain

if TYPE_CHECKING:
    from carpeos.app.sessions import Session
    from carpeos.app.trace import Step

GUARD_ORIGINS = {"person": "set by you", "reader": "from the reader", "words": "from its words"}
_COLOURS = {"active": "green", "accepted": "green", "held": "yellow", "draft": "yellow", "conflicted": "red"}
_HOSTS = {name: host.title for name, host in ALL_HOSTS.items()}


def host_title(provider: str) -> str:
    return _HOSTS.get(provider) or one_line(provider, 40)


def speaker_of(source: Source, reasons: tuple[str, ...] = ()) -> str:
    who = one_line(speaker_named(source, "you", reasons), 200 if source.path else 40)
    if source.provider == "carpeos":
        return f"{who}, with remember"
    if source.provider is None or source.provider == "generic":
        return who
    return f"{who} in {host_title(source.provider)}"


def quoted_speaker(record: Record) -> str:
    """Who said the words in a record's quote."""
    source = attrs.evolve(record.source, speaker="human") if is_agents_claim(record) else record.source
    return speaker_of(source, record.reasons)


def origin_of(record: Record) -> str:
    """Only what the person typed is "said by" them."""
    who = quoted_speaker(record)
    if is_agents_claim(record):
        return f"proposed by an agent, quoting {who}" if record.source.quote else "proposed by an agent"
    if suspected := suspected_source(record):
        return f"perhaps from {suspected}"
    if record.source.speaker != "human":
        return f"from {who}"
    worded = f", worded by {writer_named(record.worded_by)}" if record.worded_by else ""
    return f"{'approved' if record.source.proposal else 'said'} by {who}{worded}"


def qualifiers_of(record: Record) -> list[str]:
    """Where and until when it holds, and its labels."""
    limits = record.applies_to.to_json() if record.applies_to else {}
    qualifiers = [
        *(f"only {'on' if part == 'branch' else 'in'} {one_line(name, 60)}" for part, name in limits.items()),
        f"replaced on {one_line(', '.join(record.replaced_on), 60)}" if record.replaced_on else "",
        f"until {local_day(record.valid_until)}" if record.valid_until else "",
        "pinned" if record.pinned else "",
        "private" if record.private else "",
    ]
    return [each for each in qualifiers if each]


def render_record(record: Record, *, with_project: bool = False, with_quote: bool = False) -> str:
    """The statement, and under it who said it and when. Another's wording always comes with the person's quote."""
    label = record.kind if record.status in ("active", "evidence") else f"{record.status} {record.kind}"
    label = "unconfirmed" if record.unconfirmed else "unverified" if record.is_unverified else label
    label = f"{record.status} lesson" if record.kind == "lesson" else label
    parts = record.statement.split("\n") if record.kind == "lesson" else [record.statement]
    is_verbatim = record.source.quote in (record.statement, record.statement.removesuffix("."))
    parts = [f"“{record.source.quote}”"] if with_quote and is_verbatim else parts
    facts = [
        click.style(label.replace("_", " "), fg=_COLOURS.get(record.status)),
        origin_of(record),
        local_day(record.said_at),
        "all projects" if record.scope == "personal" else one_line(record.project or "") if with_project else "",
        *qualifiers_of(record),
        record.zone or "",
        f"said {len(record.confirmed_at) + 1} times" if record.confirmed_at else "",
        f"replaced by {short_id(record.replaced_by)}" if record.replaced_by else "",
        f"conflicts with {', '.join(map(short_id, record.conflicts_with))}" if record.conflicts_with else "",
        click.style(short_id(record.id), dim=True),
    ]
    lines = [
        click.style("\n".join(map(_wrapped, parts)) or "(erased)", bold=record.kind not in ("evidence", "lesson")),
        f"  {' · '.join(filter(None, facts))}",
    ]
    if record.worded_by or (with_quote and record.source.quote and not is_verbatim):
        lines.append(click.style(_wrapped(f"“{record.source.quote}”", "  "), dim=True))
    if record.status == "held" and record.reasons:
        lines.append(click.style(_wrapped(f"Held: {_reasons(record.reasons)}", "  "), dim=True))
    return "\n".join(lines)


def render_records(records: Sequence[Record], *, empty: str, with_project: bool = False) -> str:
    return "\n\n".join(render_record(record, with_project=with_project) for record in records) or empty


def render_details(record: Record) -> str:
    source = record.source
    fields = {
        "Quote": f"“{source.quote}”" if source.quote and record.kind != "evidence" else None,
        "Proposal": source.proposal and f"“{source.proposal.quote}”",
        "Said": local_time(record.said_at),
        "Again": ", ".join(map(local_time, record.confirmed_at[-5:])),
        "Session": source.session_id,
        "Branch": record.branch,
        "Policy": record.policy,
        "Why": _reasons(record.reasons) if record.status != "held" else None,
        "Id": record.id,
        "Turn": source.evidence_id if source.evidence_id != record.id else None,
    }
    details = (f"  {click.style(f'{name:9}', dim=True)}{one_line(value)}" for name, value in fields.items() if value)
    heading = render_record(record, with_project=True)
    if record.kind == "evidence" and "\n" in record.statement:
        heading = f"{plain(record.statement)}\n{heading.rpartition(chr(10))[2]}"
    return "\n".join([heading, *_lapses(record), "", *details])


def render_turn(turn: Record, *, is_focus: bool = False) -> str:
    """Each line of the text is behind a bar, so that none can pass for another turn's heading."""
    who = one_line(speaker_named(turn.source, "you"), 40)
    facts = [who, "unverified" if turn.is_unverified else "", local_time(turn.said_at), short_id(turn.id)]
    heading = click.style(" · ".join(filter(None, facts)), bold=not turn.is_unverified, dim=turn.is_unverified)
    lines = (f"  | {line}".rstrip() for line in plain(turn.statement).split("\n"))
    return "\n".join([f"{'> ' if is_focus else ''}{heading}", *lines, *_lapses(turn)])


def render_session(session: Session, *, with_project: bool = False) -> str:
    facts = [
        local_time(session.ended_at),
        host_title(session.provider),
        one_line(session.project) if with_project else "",
        one_line(session.branch or "", 60),
        click.style(short_id(session.id), dim=True),
    ]
    return f"{click.style(session_title(session), bold=True)}\n  {' · '.join(filter(None, facts))}"


def session_title(session: Session) -> str:
    return one_line(session.title) or ("(a scripted run)" if session.scripted else "(untitled)")


def resume_command(session: Session) -> str | None:
    """A host looks for a session under the folder that it was started in."""
    place = session.started_in
    folder = os.path.normpath(os.path.join(place.worktree or place.path, place.folder or ""))
    return host_named(session.provider).resume_command(session.session_id, folder)


def _lapses(turn: Record) -> Iterator[str]:
    for each in turn.not_in_force:
        words = f" ({short_id(each.id)}): “{one_line(each.words, 160)}”" if each.id and each.words else "."
        yield click.style(f"  {each.status.replace('_', ' ').capitalize()}, not in force{words}", fg="red")


def guard_caveat(mode: str | None) -> str:
    """For any setting but `once`."""
    return f"The setting `guard` is {mode}, so {'no call' if mode == 'off' else 'only what is denied'} is refused."


def render_steps(steps: Iterable[Step]) -> str:
    def line(step: Step) -> str:
        why = one_line(step.note) if step.note else _reasons(step.reasons)
        return f"  {local_time(step.at)}  {step.action.replace('_', ' ')} by {step.by}" + (f": {why}" if why else "")

    return "\n".join(map(line, steps))


def render_findings(findings: Iterable[Finding]) -> str:
    return "\n".join(f"{each.verdict:8}{one_line(each.statement)}\n{'':8}{_reasons(each.reasons)}" for each in findings)


def render_counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{count:,} {name}" for name, count in counts.items()) or "none"


def _reasons(codes: Sequence[str]) -> str:
    return " ".join(one_line(explain(code)) for code in deciding(codes))


def _wrapped(text: str, indent: str = "") -> str:
    width = min(shutil.get_terminal_size((110, 24)).columns, 110)
    return textwrap.fill(
        one_line(text),
        width,
        initial_indent=indent,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )
