"""spec/status.md. It is plain rather than quick, and takes each place's signal for its project (ID-7, step 4)."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import permutations

from tests.spec.reader.erasure import about, covered, signal

STATUS = {"promote": "active", "hold": "held", "reject": "rejected"}


@dataclass(eq=False)
class Saying:
    first: dict
    ids: set
    occasions: list
    verdict: str
    reviewed_at: str | None
    retracted_at: str | None
    statement: str = ""
    realm: str | None = None
    twin_keys: tuple = ()
    topic: frozenset = frozenset()
    status: str = ""
    replacement: "Saying | None" = None

    def settle(self):
        self.status = "erased" if not self.realm else "retracted" if self.retracted_at else STATUS[self.verdict]


def twin_key(realm, statement):
    folded = unicodedata.normalize("NFKC", statement).casefold()
    return realm, re.sub(r"[。、，]|[.,;:!]+(?=\s|$)", " ", folded).split()


def overlap(one, other):
    return one["anchor"] == other["anchor"] and one["span"][0] < other["span"][1] and other["span"][0] < one["span"][1]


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

    def retracted_at(self, ids):
        return max((act["recorded_at"] for act in self.counting("supersession", ids, "restoration")), default=None)

    def coexist(self, *pair):
        return any(
            a in act["targets"] and b in act["others"] for act in self.of("coexistence") for a, b in permutations(pair)
        )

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

    def saying(self, members):
        """POLICY-3, STATUS-4 and STATUS-5"""
        winner = min(members, key=lambda m: (-m["rank"], list(STATUS).index(m["verdict"]), m["said_at"], m["id"]))
        ids = {each["observation_id"] for each in members}
        occasions = {each["sighting_id"]: each["said_at"] for each in sorted(members, key=lambda m: m["said_at"])[::-1]}
        stated = winner["recorded_at"] if winner["policy"] == "stated" else None
        saying = Saying(members[0], ids, sorted(occasions.values()), winner["verdict"], stated, self.retracted_at(ids))
        if all(each["words"] for each in members):
            scopes = {act["scope"] for act in self.counting("rescoping", ids)} or {winner["scope"]}
            saying.realm = signal(winner["words"]["place"]) if "project" in scopes else "personal"
            saying.statement = winner["words"]["statement"]
            if (rewordings := self.counting("rewording", ids)) and rewordings[0]["words"]:
                saying.statement, saying.reviewed_at = rewordings[0]["words"]["text"], rewordings[0]["recorded_at"]
            own = signal(winner["words"]["place"]) if winner["scope"] == "project" else "personal"
            saying.twin_keys = twin_key(own, winner["words"]["statement"]), twin_key(saying.realm, saying.statement)
        if reviews := self.counting("review", ids):
            saying.verdict = reviews[0]["verdict"] if len({act["verdict"] for act in reviews}) == 1 else "hold"
            saying.reviewed_at = max(act["recorded_at"] for act in reviews)
        return saying


def spread(sayings):
    """STATUS-6"""
    struck = [each for each in sayings if each.retracted_at or (each.reviewed_at and each.verdict == "reject")]
    for each, other in ((each, other) for each in sayings for other in struck):
        is_later = overlap(each.first, other.first) and each.first["recorded_at"] > other.first["recorded_at"]
        if is_later and not (each.reviewed_at or each.retracted_at):
            each.retracted_at = other.retracted_at
            each.verdict = "reject" if other.verdict == "reject" else each.verdict
    for step in (0, 1):
        pairs = permutations([each for each in sayings if each.realm], 2)
        twins = [(each, other) for each, other in pairs if each.twin_keys[step] == other.twin_keys[step]]
        for each, other in twins:
            if not each.retracted_at and each.occasions[-1] <= (other.retracted_at or ""):
                each.retracted_at = other.retracted_at
            if other.verdict == "reject" and not each.reviewed_at and each.occasions[-1] <= (other.reviewed_at or ""):
                each.verdict = "reject"
    for each, other in twins:
        if other.verdict == "promote" and not other.retracted_at and each.verdict == "hold" and not each.reviewed_at:
            each.verdict = "promote"
    return twins


def relate(log, sayings, twins):
    """STATUS-7 and STATUS-8"""
    by_id = {an_id: each for each in sayings for an_id in each.ids if each.realm}
    pairs = {"repeats": twins, "contradicts": [], "resembles": []}
    for event in log.of("relation"):
        one, other = by_id.get(event["first"]), by_id.get(event["second"])
        counts = one and other and one.realm == other.realm and not log.coexist(event["first"], event["second"])
        if counts and (event["relation"] != "repeats" or one.verdict == other.verdict == "promote"):
            pairs[event["relation"]].append((one, other))
    for each in sayings:
        each.settle()
        each.topic = frozenset([each])
    for one, other in pairs["repeats"]:
        for member in (topic := one.topic | other.topic):
            member.topic = topic
    opposed = [{one.topic, other.topic} for one, other in pairs["contradicts"] if one.topic != other.topic]
    active = [each for each in sayings if each.status == "active"]
    for each in [*active, *(each for each in sayings if each.status == "held")]:
        against = [
            (time, other) for other in active if {each.topic, other.topic} in opposed for time in other.occasions
        ]
        if later := [pair for pair in against if pair[0] > each.occasions[-1]]:
            each.status, each.replacement = "outdated", min(later, key=lambda pair: pair[0])[1]
    ordered = (sorted(pair, key=lambda s: (s.occasions[0], s.first["observation_id"])) for pair in pairs["resembles"])
    for later in [b for a, b in ordered if a.status == b.status == "active" and a.topic != b.topic]:
        later.status = "active" if later.reviewed_at else "held"


def judge_claims(log, found, replacements):
    """STATUS-9"""
    claims = {each["claim_id"]: each for each in sorted(log.of("claim"), key=lambda e: e["recorded_at"])[::-1]}
    for an_id, claim in claims.items():
        said = {act["decision"] for act in log.counting("acceptance_decision", {an_id})} or {"needs_review"}
        decided = "conflicted" if len(said) > 1 else said.pop().replace("needs_review", "draft")
        status = "erased" if not claim["words"] else "retracted" if log.retracted_at({an_id}) else decided
        found[an_id] = status, claim["words"]["statement"] if claim["words"] else ""
    conflicted = set()
    for an_id, support in ((an_id, each) for an_id, claim in claims.items() for each in claim.get("support", [])):
        other, relationship = support["ref_id"], support.get("relationship")
        opposes = relationship in ("contradicts", "supersedes") and found.get(other, [""])[0] in ("active", "accepted")
        rival = other if opposes else relationship == "derived_from" and replacements.get(other)
        if rival and found[an_id][0] == "accepted" and not log.coexist(an_id, rival):
            conflicted |= {an_id, rival} & claims.keys()
    return found | {an_id: ("conflicted", found[an_id][1]) for an_id in conflicted}


def memories(events):
    """The status and the statement for each observation id and claim id, from the known events."""
    log = Log(events)
    sayings = [log.saying(members) for members in log.groups()]
    relate(log, sayings, spread(sayings))
    found = {an_id: (each.status, each.statement) for each in sayings for an_id in each.ids}
    replaced = {i: each.replacement.first["observation_id"] for each in sayings if each.replacement for i in each.ids}
    return judge_claims(log, found, replaced)
