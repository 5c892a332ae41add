"""Looks for reversals and repeats among memories, and records what it finds."""

import hashlib
from collections import defaultdict

from carpeos.app.zone import Zone
from carpeos.domain.policies.pair_rules import Stated, find_links
from carpeos.domain.relation import Relation
from carpeos.domain.view import ViewRow

# Which memories this device has compared. Losing it only means comparing them again.
_COMPARED = "compared-1"


def link(zone: Zone, *, everything: bool = False) -> int:
    """Compares the memories that are new, reworded or rescoped with the rest. Returns how many links are new."""
    with zone.store.locked():
        view = zone.view()
        current = {_digest(each): each for each in view.rows if each.record.status in ("active", "outdated", "held")}
        compared = set() if everything else set((zone.cache.load(_COMPARED) or b"").decode().split())
        fresh = {each.record.id for digest, each in current.items() if digest not in compared}
        scope_keys: dict[str | None, list[Stated]] = defaultdict(list)
        for each in current.values():
            scope_keys[each.scope_key].append(Stated(each.record.id, each.record.statement, each.record.said_at))
        known = {frozenset((each.first, each.second)) for each in zone.ledger().of_type(Relation)}
        relations = [
            Relation(**zone.stamp_as_policy(), first=found.earlier, second=found.later, relation=found.relation)
            for statements in scope_keys.values()
            if len(statements) > 1 and any(each.id in fresh for each in statements)
            for found in find_links(statements, fresh)
            if frozenset((found.earlier, found.later)) not in known
            and not _same_breath(view.by_id[found.earlier], view.by_id[found.later])
        ]
        zone.commit(relations)
        if current.keys() != compared:
            zone.cache.save(_COMPARED, " ".join(current).encode())
    return len(relations)


def _digest(row: ViewRow) -> str:
    parts = f"{row.record.id}\n{row.scope_key}\n{row.record.statement}"
    return hashlib.blake2b(parts.encode(), digest_size=8).hexdigest()


def _same_breath(one: ViewRow, other: ViewRow) -> bool:
    """Two rules given in one turn are meant together."""
    return (one.record.source.evidence_id, one.record.said_at) == (
        other.record.source.evidence_id,
        other.record.said_at,
    )
