"""An agent points at the person's own words. The gate, not the agent, says what comes of them."""

from collections.abc import Iterator, Sequence

import attrs

from carpeos.app import search
from carpeos.app.form import Former, Prompt, clauses_in, prompts_at
from carpeos.app.zone import Zone
from carpeos.domain.candidate import Candidate, Finding, Span
from carpeos.domain.claim import Support
from carpeos.domain.observation import POINTED
from carpeos.domain.policies import gate
from carpeos.domain.policies.text.asides import tidy
from carpeos.domain.record import Source
from carpeos.ports import SearchIndex

_RECENT_TURNS = 200
# A hold adds doubt but must not outrank a policy that is sure.
_POINTED_IN_DOUBT = attrs.evolve(POINTED, name=f"{POINTED.name}_held", rank=0)


@attrs.frozen
class Pointed:
    source: Source
    memory_ids: tuple[str, ...]
    is_verified: bool
    """The gate has made the agent's statement a memory."""


@attrs.frozen
class QuoteFinder:
    _zone: Zone
    _index: SearchIndex
    _former: Former

    def point(self, quote: str, statement: str, support: Sequence[Support]) -> Pointed | None:
        """None when no turn of the person's in this project holds the quote."""
        projects = self._zone.projects()
        for positions in self._likely_turns(quote, support):
            for prompt in prompts_at(self._zone, positions):
                place, span = prompt.turn.place, gate.locate(prompt.turn.text, quote)
                if span and place and projects.are_nested(projects.key_of(place), projects.key_of(self._zone.here)):
                    return self._judge(prompt, span, statement)
        return None

    def _likely_turns(self, quote: str, support: Sequence[Support]) -> Iterator[list[int]]:
        catalog = self._zone.catalog()
        yield [at for each in support if each.ref_id.startswith("evd_") for at in catalog.sightings_of(each.ref_id)]
        yield catalog.latest_human(_RECENT_TURNS)
        older = search.search(self._zone, self._index, quote, {"kind": "evidence"}, limit=20, statuses=())
        yield [at for turn in older for at in catalog.sightings_of(turn.id)]

    def _judge(self, prompt: Prompt, span: Span, statement: str) -> Pointed:
        kind = gate.kind_of(statement)
        candidate = Candidate(
            span=span, kind=kind, sure=True, statement=statement, worded_by="agent", reasons=("pointed",)
        )
        findings = gate.judge(prompt.exchange, [candidate])
        kept = [each for each in findings if each.verdict != "reject" and self._former.mode != "off"]
        with self._zone.store.locked():
            ids = tuple(an_id for finding in kept if (an_id := self._record(prompt, finding)))
        is_verified = bool(ids) and any(
            each.verdict == "promote" and each.statement == tidy(statement) for each in kept
        )
        whole = Span(findings[0].span.start, findings[-1].span.end) if findings else span
        return Pointed(prompt.turn.cite(whole.of(prompt.turn.text)), ids, is_verified)

    def _record(self, prompt: Prompt, finding: Finding) -> str | None:
        if self._former.mode == "hold_first" and finding.verdict == "promote":
            finding = attrs.evolve(finding, verdict="hold", reasons=(*finding.reasons, "hold_first"))
        policy = POINTED if finding.verdict == "promote" else _POINTED_IN_DOUBT
        observation = self._former.observe(finding, policy, prompt)
        if self._zone.ledger().tombstones.covers(observation):
            return None
        for clause in clauses_in(self._zone, prompt):
            if clause.winner.overlaps(observation) and clause.winner.rank >= policy.rank:
                return clause.id
        self._zone.commit([observation])
        return observation.observation_id
