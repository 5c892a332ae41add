"""spec/status.md. It is plain rather than quick."""

import math
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import permutations, product
from typing import NamedTuple

from tests.spec.reader.erasure import about, covered
from tests.spec.reader.places import are_nested, signal
from tests.spec.reader.records import make_id, when

STATUS = {"promote": "active", "hold": "held", "reject": "rejected"}


class Shown(NamedTuple):
    status: str
    statement: str
    speaker: str | None
    """None once erased."""
    is_in_conflict: bool = False


@dataclass(eq=False)
class Clause:
    first: dict
    ids: set
    occasions: list
    verdict: str
    wording: dict
    """The event that holds its statement."""
    reviewed: tuple | None = None
    retracted: tuple | None = None
    statement: str = ""
    speaker: str | None = None
    scope: str | None = None
    twin_keys: tuple = ()
    topic: frozenset = frozenset()
    status: str = ""
    replacement: "Clause | None" = None
    is_in_conflict: bool = False
    has_expired: bool = False
    revokes: bool = False

    @property
    def own_status(self):
        judged = "expired" if self.has_expired and self.verdict != "reject" else STATUS[self.verdict]
        return "erased" if not self.scope else "retracted" if self.retracted else judged

    def is_said_again(self, struck_out):
        """STATUS-14"""
        return self.occasions[0] <= struck_out < self.occasions[-1]


def twin_key(scope, statement):
    folded = unicodedata.normalize("NFKC", statement).casefold()
    return scope, *re.sub(r"[。、，]|[.,;:!]+(?=\s|$)", " ", folded).split()


def scope_of(scope, place, reach):
    """STATUS-19"""
    if scope == "personal":
        return scope
    return signal(place) if reach is None else repr((signal(place), reach.get("branch"), reach.get("path")))


def spans_overlap(one, other):
    return one[0] < other[1] and other[0] < one[1]


def overlap(one, other):
    return one["anchor"] == other["anchor"] and spans_overlap(one["span"], other["span"])


def winner_of(members):
    """POLICY-3"""
    lanes = [each.get("lane", "") for each in members]
    deciding = [
        (list(STATUS).index(each["verdict"]), lane, each["said_at"], each["id"], each)
        for each, lane in zip(members, lanes, strict=True)
        if not any(other.get("lane", "") == lane and other["rank"] > each["rank"] for other in members)
    ]
    return min(deciding)[-1]


class Log:
    def __init__(self, events):
        gone = covered(events)
        self.events = {
            each["id"]: each | {"words": each.get("words") if each["id"] not in gone else None} for each in events
        }

    def of(self, kind, ids=None):
        events = (self.events[an_id] for an_id in sorted(self.events))
        return [each for each in events if each["type"] == kind and (ids is None or ids & about(each))]

    def counting(self, kind, ids, replaced_by=None):
        replaced = {earlier for act in self.of(replaced_by or kind, ids) for earlier in act.get("replaces", [])}
        return [act for act in self.of(kind, ids) if act["id"] not in replaced]

    def retracted(self, ids):
        return max(map(when, self.counting("supersession", ids, "restoration")), default=None)

    def labels(self, observation):
        """STATUS-30, for a memory of one observation."""
        acts = self.counting("labelling", {observation["observation_id"]})
        ranked = sorted(self.of("attribution", {observation["evidence_id"]}), key=lambda each: each["rank"])
        spans = [each.get("private", []) for each in ranked if "sighting_id" not in each][-1:]
        is_approval = observation["anchor"] != observation["evidence_id"]
        is_discreet = any(is_approval or spans_overlap(span, observation["span"]) for each in spans for span in each)
        by_default = {"private"} if is_discreet and all(act["label"] != "private" for act in acts) else set()
        return sorted(by_default | {act["label"] for act in acts if act["value"]})

    def guard(self, an_id):
        """STATUS-40."""
        words = [act["words"] for act in self.counting("guarding", {an_id}) if act.get("words") is not None]
        triggers = [trigger for each in words for trigger in each.get("triggers", [])]
        denied = {(each["kind"], each["glob"]) for each in triggers if each.get("deny")}
        named = sorted({(each["kind"], each["glob"]) for each in triggers})
        derived = {each.get("derived", "once") for each in words} or {"once"}
        return {
            "triggers": [{"kind": kind, "glob": glob, "deny": (kind, glob) in denied} for kind, glob in named],
            "derived": next(each for each in ("deny", "once", "off") if each in derived),
        }

    def wording(self, observation):
        """STATUS-41, for a memory of one observation."""
        event = self.clause([self.events[observation["id"]]], "").wording
        return {"worded_by": event.get("worded_by"), "triggers": event["words"].get("triggers", [])}

    def kept_pairs(self):
        return [pair for act in self.of("coexistence") for pair in product(act["targets"], act["others"])]

    def statement_in(self, event_id):
        words = self.events.get(event_id, {}).get("words") or {}
        return words.get("statement", words.get("text"))

    def groups(self):
        """STATUS-3"""
        groups = []
        for new in sorted(self.of("observation"), key=lambda each: (each["recorded_at"], each["rank"], each["span"])):
            same = [g for g in groups if any((m["anchor"], m["span"]) == (new["anchor"], new["span"]) for m in g)]
            near = [g for g in groups if overlap(g[0], new) and all(m["policy"] != new["policy"] for m in g)]
            if same or near:
                (same or near)[0].append(new)
            else:
                groups.append([new])
        return groups

    def attributed(self, member):
        """STATUS-13. A member that is disowned gets a `speaker`."""
        ranked = sorted(self.of("attribution", {member["evidence_id"]}), key=lambda each: each["rank"])
        counting = {each.get("sighting_id"): each for each in ranked if member["policy"] != "stated"}.values()

        def marks(attribution, kind):
            spans = attribution.get(kind, []) if member["anchor"] == member["evidence_id"] else []
            return any(spans_overlap(span, member["span"]) for span in spans)

        for each in counting:
            if each.get("sighting_id") == member["sighting_id"] or marks(each, "foreign"):
                return member | {"verdict": "reject", "revokes": False, "speaker": each.get("speaker", "tool")}
        if not any(marks(each, "doubtful") for each in counting):
            return member
        return member | {"verdict": member["verdict"].replace("promote", "hold"), "revokes": False}

    def clause(self, members, now):
        """STATUS-4 and STATUS-5"""
        ids = {each["observation_id"] for each in members}
        own = members if self.of("rewording", ids) or self.of("rescoping", ids) else [*map(self.attributed, members)]
        own = [each for each in own if "speaker" not in each] or own
        winner = winner_of(own)
        occasions = {each["sighting_id"]: when(each) for each in sorted(own, key=when, reverse=True)}
        clause = Clause(members[0], ids, sorted(occasions.values()), winner["verdict"], winner)
        ends = [each.get("valid_until", "") for each in own if each["policy"] == winner["policy"]]
        clause.revokes = winner.get("revokes", False)
        clause.has_expired = "valid_until" in winner and max(ends) < now
        if winner["policy"] == "stated":
            clause.reviewed = when(winner | {"said_at": winner["recorded_at"]})
        if (retracted := self.retracted(ids)) and not clause.is_said_again(retracted):
            clause.retracted = retracted
        if all(each["words"] for each in members):
            self.word(clause, winner)
        reviews = self.counting("review", ids)
        verdicts, latest = {act["verdict"] for act in reviews}, max(map(when, reviews), default=None)
        if reviews and not (verdicts == {"reject"} and clause.is_said_again(latest)):
            clause.verdict, clause.reviewed = verdicts.pop() if len(verdicts) == 1 else "hold", latest
        return clause

    def word(self, clause, winner):
        words = winner["words"]
        clause.scope = own_scope = scope_of(winner["scope"], words["place"], words.get("reach"))
        if rescopings := self.counting("rescoping", clause.ids):
            act = min(rescopings, key=lambda act: (act["scope"] == "personal", act["words"] is None))
            clause.scope = scope_of(act["scope"], words["place"], act["words"])
        clause.speaker = winner.get("speaker", words["source"]["speaker"])
        if (rewordings := self.counting("rewording", clause.ids)) and rewordings[0]["words"]:
            clause.wording, clause.reviewed = rewordings[0], when(rewordings[0])
        clause.statement = self.statement_in(clause.wording["id"])
        clause.twin_keys = twin_key(own_scope, words["statement"]), twin_key(clause.scope, clause.statement)


def spread(clauses):
    """STATUS-6"""
    struck = [each for each in clauses if each.retracted or (each.reviewed and each.verdict == "reject")]
    for each, other in product(clauses, struck):
        is_later = overlap(each.first, other.first) and each.first["recorded_at"] > other.first["recorded_at"]
        if is_later and not (each.reviewed or each.retracted):
            each.retracted = other.retracted
            each.verdict = "reject" if other.verdict == "reject" else each.verdict
    for step in (0, 1):
        pairs = permutations([each for each in clauses if each.scope], 2)
        twins = [(each, other) for each, other in pairs if each.twin_keys[step] == other.twin_keys[step]]
        for each, other in twins:
            if not each.retracted and each.occasions[-1] <= (other.retracted or ()):
                each.retracted = other.retracted
            if other.verdict == "reject" and not each.reviewed and each.occasions[-1] <= (other.reviewed or ()):
                each.verdict = "reject"
    for each, other in twins:
        if other.own_status == "active" and each.verdict == "hold" and not each.reviewed:
            each.verdict = "promote"


def links(log, clauses):
    """STATUS-15: for each verdict, the pairs of statements. A statement is the set of its twins."""
    by_id = {an_id: each for each in clauses for an_id in each.ids if each.scope}
    recorded = [(*pair, "kept", math.inf, None) for pair in log.kept_pairs()]
    recorded += [(each["first"], each["second"], each["relation"], 0, each) for each in log.of("relation")]
    recorded += [(each["first"], each["second"], each["verdict"], each["rank"], each) for each in log.of("comparison")]
    ranks = defaultdict(lambda: defaultdict(set))
    for *ids, verdict, rank, event in recorded:
        ends = [by_id.get(an_id) for an_id in ids]
        if all(ends) and are_nested(*(end.scope for end in ends)) and (not event or is_current(log, event, ends)):
            twins = (frozenset(c for c in by_id.values() if c.twin_keys[1] == end.twin_keys[1]) for end in ends)
            ranks[frozenset(twins)][rank].add(verdict)
    pairs = defaultdict(list)
    for pair, by_rank in ranks.items():
        rank, verdicts = max(by_rank.items())
        for verdict in ["unsure"] if rank and len(verdicts) > 1 else verdicts:
            pairs[verdict] += [tuple(pair)] if len(pair) == 2 else []
    return pairs


def is_current(log, event, ends):
    if event["type"] == "comparison":
        return [*map(log.statement_in, event["wordings"])] == [end.statement for end in ends]
    return not any(end.wording["type"] == "rewording" and when(end.wording) > when(event) for end in ends)


def having(status, clauses):
    return [each for each in clauses if each.status == status]


def topics(pair):
    return {next(iter(twins)).topic for twins in pair}


def gather_topics(clauses, repeats):
    for each in clauses:
        each.topic = frozenset(other for other in clauses if other.twin_keys[1:] == each.twin_keys[1:])
    for pair in repeats:
        if all(any(each.verdict == "promote" for each in twins) for twins in pair):
            for member in (topic := frozenset.union(*topics(pair))):
                member.topic = topic


def relate(clauses, pairs):
    """STATUS-7, STATUS-21, STATUS-8 and STATUS-16"""
    gather_topics(clauses, pairs["repeats"])
    for each in clauses:
        each.status = each.own_status

    def counting(verdict):
        return [
            pair for pair in pairs[verdict] if len(topics(pair)) == 2 and topics(pair) not in map(topics, pairs["kept"])
        ]

    opposed, active = [*map(topics, counting("contradicts"))], having("active", clauses)
    voices = [
        *active,
        *(each for each in clauses if each.revokes and each.scope and not (each.retracted or each.reviewed)),
    ]
    for each in [*active, *having("held", clauses)]:
        against = [(time, c) for c in voices if {each.topic, c.topic} in opposed for time in c.occasions]
        if later := [pair for pair in against if pair[0] > each.occasions[-1]]:
            each.status, each.replacement = "outdated", min(later, key=lambda pair: pair[0])[1]
        else:
            each.is_in_conflict = each in active and any(time == each.occasions[-1] for time, _ in against)
    for pair in [pair for pair in counting("resembles") if all(having("active", twins) for twins in pair)]:
        standing = ([each for each in twins if each in active] for twins in pair)
        later = max(standing, key=lambda twins: min((c.occasions[0], c.first["observation_id"]) for c in twins))
        for each in having("active", later) if not any(each.reviewed for each in later) else ():
            each.status = "held"
    for pair in [pair for pair in counting("unsure") if all(having("active", twins) for twins in pair)]:
        for each in having("active", frozenset.union(*topics(pair))):
            each.is_in_conflict = True


def claim_words(claim, clauses):
    """STATUS-17"""
    if not claim["words"]:
        return "", None
    for an_id in (each["ref_id"] for each in claim.get("support", [])):
        if make_id("claim", an_id) == claim["claim_id"]:
            reworded = (each.statement for each in clauses if an_id in each.ids and each.wording["type"] == "rewording")
            return next(reworded, claim["words"]["statement"]), claim["words"]["source"]["speaker"]
    return claim["words"]["statement"], "assistant"


def judge_claims(log, clauses, found):
    """STATUS-9 and STATUS-20"""
    replacements = {
        i: each.replacement.first["observation_id"] for each in clauses if each.replacement for i in each.ids
    }
    claims = {each["claim_id"]: each for each in sorted(log.of("claim"), key=lambda e: e["recorded_at"])[::-1]}
    for an_id, claim in claims.items():
        said = {act["decision"] for act in log.counting("acceptance_decision", {an_id})} or {"needs_review"}
        decided = "conflicted" if len(said) > 1 else said.pop().replace("needs_review", "draft")
        status = "erased" if not claim["words"] else "retracted" if log.retracted({an_id}) else decided
        is_a_memory = claim.get("became") in found and not log.of("acceptance_decision", {an_id})
        found[an_id] = found[claim["became"]] if is_a_memory else Shown(status, *claim_words(claim, clauses))
    conflicted = set()
    for an_id, support in ((an_id, each) for an_id, claim in claims.items() for each in claim.get("support", [])):
        other, relationship = support["ref_id"], support.get("relationship")
        opposes = relationship in ("contradicts", "supersedes") and found.get(other, [""])[0] in ("active", "accepted")
        rival = other if opposes else relationship == "derived_from" and replacements.get(other)
        if rival and found[an_id].status == "accepted" and {an_id, rival} not in map(set, log.kept_pairs()):
            conflicted |= {an_id, rival} & claims.keys()
    return found | {an_id: found[an_id]._replace(status="conflicted", is_in_conflict=True) for an_id in conflicted}


def memories(events, now=""):
    """What is shown for each observation id and claim id, from the known events. Without `now` nothing expires."""
    log = Log(events)
    clauses = [log.clause(members, now) for members in log.groups()]
    spread(clauses)
    relate(clauses, links(log, clauses))
    found = {
        i: Shown(each.status, each.statement, each.speaker, each.is_in_conflict) for each in clauses for i in each.ids
    }
    return judge_claims(log, clauses, found)
