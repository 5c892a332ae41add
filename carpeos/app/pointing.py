"""The agent in the session points at words that it judges lasting. Only a turn that the person typed counts."""

from collections.abc import Iterator, Sequence

import attrs

from carpeos.app import recall
from carpeos.app.forming import Prompt, prompts_at, sayings_in
from carpeos.app.linking import link
from carpeos.app.zone import Zone
from carpeos.domain import gate
from carpeos.domain.candidate import Candidate, Finding, Span
from carpeos.domain.claim import Support
from carpeos.domain.observation import POINTED, observe
from carpeos.domain.record import Record, Source

_RECENT_TURNS = 200
# A hold adds doubt but must not outrank a policy that is sure.
_POINTED_IN_DOUBT = attrs.evolve(POINTED, name=f"{POINTED.name}_held", rank=0)


@attrs.frozen
class Pointed:
    source: Source
    memories: tuple[Record, ...]


def point(zone: Zone, quote: str, statement: str, support: Sequence[Support]) -> Pointed | None:
    """None when no turn of the person's in this project holds the quote."""
    projects = zone.view().projects
    for positions in _likely_turns(zone, quote, support):
        for prompt in prompts_at(zone, positions):
            place, span = prompt.turn.place, gate.locate(prompt.turn.text, quote)
            if span and place and projects.key_of(place) == projects.key_of(zone.here):
                return _judge(zone, prompt, span, statement)
    return None


def _likely_turns(zone: Zone, quote: str, support: Sequence[Support]) -> Iterator[list[int]]:
    catalog = zone.catalog()
    yield [at for each in support if each.ref_id.startswith("evd_") for at in catalog.sightings_of(each.ref_id)]
    yield catalog.latest_human(_RECENT_TURNS)
    older = recall.search(zone, quote, {"kind": "evidence"}, limit=20, statuses=())
    yield [at for turn in older for at in catalog.sightings_of(turn.id)]


def _judge(zone: Zone, prompt: Prompt, span: Span, statement: str) -> Pointed:
    candidate = Candidate(span=span, kind=gate.kind_of(statement), sure=True, statement=statement, reasons=("pointed",))
    findings = gate.judge(prompt.exchange, [candidate])
    kept = [each for each in findings if each.verdict != "reject" and zone.formation != "off"]
    with zone.store.locked():
        ids = [an_id for finding in kept if (an_id := _record(zone, prompt, finding))]
        link(zone)
        view = zone.view()
    whole = Span(findings[0].span.start, findings[-1].span.end) if findings else span
    return Pointed(prompt.turn.cite(whole.of(prompt.turn.text)), tuple(view.by_id[an_id].record for an_id in ids))


def _record(zone: Zone, prompt: Prompt, finding: Finding) -> str | None:
    if zone.formation == "hold_first" and finding.verdict == "promote":
        finding = attrs.evolve(finding, verdict="hold", reasons=(*finding.reasons, "hold_first"))
    policy = POINTED if finding.verdict == "promote" else _POINTED_IN_DOUBT
    observation = observe(finding, policy, prompt.turn, prompt.previous, zone.stamp_as_policy())
    if zone.ledger().tombstones.covers(observation):
        return None
    for saying in sayings_in(zone, prompt):
        if saying.winner.overlaps(observation) and saying.winner.rank >= policy.rank:
            return saying.id
    zone.commit([observation])
    return observation.observation_id
