"""Takes in the packs that this device has not seen. One bad pack blocks no other."""

from collections.abc import Iterator, Sequence

from carpeos.app.batches import batches
from carpeos.app.sync.holdings import Holdings
from carpeos.app.sync.journal import Contents, Problem
from carpeos.app.sync.merge import Opened, merge, open_all
from carpeos.app.sync.packs import Pack, read_pack
from carpeos.app.sync.run import Run
from carpeos.domain.erasure import Erasure
from carpeos.errors import Damaged, StorageUnavailable, UpgradeNeeded

_PACKS_PER_COMMIT = 200
Fetched = tuple[Pack, list[Opened]]


def pull(run: Run, *, only_erasures: bool) -> None:
    """A push alone still needs the erasures, and needs to know what the remote holds."""
    for batch in batches(_fetch_all(run, only_erasures), _PACKS_PER_COMMIT, weight=lambda each: each[0].size):
        _take_in(run, batch, only_erasures)
    run.journal.problems = run.result.problems


def _fetch_all(run: Run, only_erasures: bool) -> Iterator[Fetched]:
    tried = {name for name, contents in run.journal.packs.items() if only_erasures or contents.is_taken_in}
    packs = events = 0
    # A pack that is gone since the listing was replaced by another device, and a second listing shows with what.
    for _ in range(2):
        listed, are_all_there = run.list_packs(), True
        run.journal.keep_only(listed)
        wanted = sorted(listed - tried)
        for done, name in enumerate(wanted):
            if packs and (run.is_out_of_time or _is_enough(run, packs, events)):
                run.result.is_complete = False
                return
            tried.add(name)
            problems = len(run.result.problems)
            if fetched := _fetch(run, name):
                packs, events = packs + 1, events + len(fetched[1])
                yield fetched
            elif problems == len(run.result.problems):
                are_all_there = False
            run.progress(done + 1, len(wanted))
        if are_all_there:
            return


def _is_enough(run: Run, packs: int, events: int) -> bool:
    counts = ((packs, run.bounds.packs_pulled), (events, run.bounds.events_pulled))
    return any(bound is not None and count >= bound for count, bound in counts)


def _fetch(run: Run, name: str) -> Fetched | None:
    try:
        data = run.remote.get(run.prefix + name)
        if data is None:
            return None
        pack = read_pack(run.zone.log.vault, name, data)
        return pack, open_all(run.zone, pack.entries, run.zone.log.vault)
    except StorageUnavailable as error:
        # When the whole remote is down this raises too. Otherwise the fault lies with the one object.
        run.list_packs()
        run.result.problems.append(Problem(name, str(error), is_damage=False))
    except (Damaged, UpgradeNeeded) as error:
        run.result.problems.append(Problem(name, str(error), is_damage=isinstance(error, Damaged)))
    return None


def _take_in(run: Run, batch: Sequence[Fetched], only_erasures: bool) -> None:
    def is_wanted(each: Opened) -> bool:
        return not only_erasures or isinstance(each[1], Erasure)

    erasures = {event.id for _, opened in batch for _, event in opened if isinstance(event, Erasure)}
    if erasures and run.before_erasures is None and erasures - run.zone.ledger().events.keys():
        run.before_erasures = Holdings.of(run.zone)
    merged = merge(run.zone, [each for _, opened in batch for each in opened if is_wanted(each)])
    run.result.pulled += merged.new
    if merged.held_erased_words:
        run.journal.settled = 0
    for pack, opened in batch:
        run.journal.packs[pack.name] = Contents.of(pack.entries, pack.size, is_taken_in=all(map(is_wanted, opened)))
        run.journal.hear_of(pack.devices)
