"""Flipped bytes and lost ends in each kind of file. CARPEOS_FLIPS=50 tries that many places in each."""

import os
from itertools import count
from random import Random

import pytest

from tests.faults.jobs import DECISIONS, SECRET, CatchUp, Sync

FLIPS = int(os.environ.get("CARPEOS_FLIPS", "2"))
READ = ("memory", "search", "database ticket", "--include-evidence", "--include-outdated", "--limit", 50)


def flip(path, random):
    content = bytearray(path.read_bytes())
    # Most of a small database is padding.
    at = random.choice([at for at, byte in enumerate(content) if byte not in (0, 255)])
    content[at] ^= 1 << random.randrange(8)
    path.write_bytes(content)


def cut_short(path, random):
    os.truncate(path, random.randrange(path.stat().st_size))


def found(ended):
    return sorted((each["statement"], each["status"]) for each in ended.answer["results"])


def damaged_in_turn(site, pattern, damage):
    """Puts the site back and damages it afresh for each round. Yields the damaged files."""
    random = Random(pattern)
    for _ in range(FLIPS):
        site.put_back()
        paths = [path for path in sorted(site.zone.glob(pattern)) if path.stat().st_size]
        assert paths
        chosen = random.sample(paths, random.randint(1, len(paths)))
        for path in chosen:
            damage(path, random)
        yield chosen


def expect_named(site, paths, codes):
    ended = site.run(site.call("verify"))
    assert ended.status == 1, f"`verify` did not notice the damage to {paths}"
    assert ended.answer["error"]["code"] in codes, ended
    assert all(path.name in ended.stdout for path in paths), ended


@pytest.fixture
def wanted(site):
    """What a read finds in the undamaged site, which has warm caches and captures that wait."""
    CatchUp(site)
    return found(site.run(site.call(*READ)))


@pytest.mark.parametrize("damage", [flip, cut_short])
@pytest.mark.parametrize("pattern", ["cache/*", "events.duckdb.head", "spool.pub"])
def test_damage_to_what_can_be_derived_changes_no_answer(site, wanted, pattern, damage):
    site.save()
    for _ in damaged_in_turn(site, pattern, damage):
        site.types("Thanks.")
        assert found(site.run(site.call(*READ))) == wanted
        assert site.state().texts["Thanks."] == 1


@pytest.mark.parametrize("damage", [flip, cut_short])
@pytest.mark.parametrize("pattern", ["zone.key", "events.duckdb"])
def test_damage_to_the_key_or_the_log_is_harmless_or_named_and_left_as_it_is(site, wanted, pattern, damage):
    for (path,) in damaged_in_turn(site, pattern, damage):
        content, waiting = path.read_bytes(), sorted(site.zone.glob("spool/*"))
        ended = site.run(site.call(*READ))
        if ended.status == 0:
            assert found(ended) == wanted
            assert set(site.state().texts) == set(site.acknowledged)
            continue
        assert ended.answer["error"]["code"] in ("damaged", "key_unavailable"), ended
        expect_named(site, [path], ("damaged", "key_unavailable"))
        assert path.read_bytes() == content
        assert sorted(site.zone.glob("spool/*")) == waiting


@pytest.mark.parametrize("damage", [flip, cut_short])
def test_a_damaged_capture_is_kept_and_named_and_blocks_no_other(site, wanted, damage):
    for paths in damaged_in_turn(site, "spool/*", damage):
        contents = [path.read_bytes() for path in paths]
        assert len(found(site.run(site.call(*READ)))) == len(wanted) - len(paths)
        expect_named(site, paths, ("damaged",))
        assert [(site.zone / "set-aside" / path.name).read_bytes() for path in paths] == contents


@pytest.mark.parametrize("damage", [flip, cut_short])
def test_damage_to_the_write_ahead_log_of_a_crash_loses_no_capture_in_silence(site, wanted, damage):
    for step in count(1):
        site.put_back()
        assert site.run(site.call("catch-up"), kill_at_step=step).was_killed
        if (site.zone / "events.duckdb.wal").exists() and len(list(site.zone.glob("spool/*"))) < 13:
            break
    site.save()
    for paths in damaged_in_turn(site, "events.duckdb.wal", damage):
        ended = site.run(site.call(*READ))
        if ended.status or found(ended) != wanted:
            expect_named(site, [path.with_suffix("") for path in paths], ("damaged",))


def test_a_lost_key_or_log_is_never_replaced_by_a_new_one(site, wanted):
    for name in ("zone.key", "events.duckdb"):
        site.put_back()
        (site.zone / name).unlink()
        assert site.run(site.call(*READ)).status == 1
        expect_named(site, [site.zone / name], ("damaged", "key_unavailable"))
        assert not (site.zone / name).exists()


def test_a_capture_waits_while_the_settings_are_damaged(site):
    settings, whole = site.home / "settings.json", '{"folders": [{"path": "/diary", "exclude": true}]}'
    site.types("Hello.")
    settings.write_text(whole[:20])
    assert site.run(site.hook("Thanks.")).status == 0
    expect_named(site, [settings], ("invalid_input",))
    settings.write_text(whole)
    assert site.state().texts == {"Hello.": 1, "Thanks.": 1}


def test_damage_to_the_link_or_the_remote_is_named_by_sync_and_loses_nothing(site):
    job = Sync(site)
    for pattern in ("sync.link", "../../../remote/*/*"):
        for paths in damaged_in_turn(site, pattern, flip):
            ended = site.run(job.call)
            state = job.expect_sound()
            # This home does not read again the packs that it has taken in.
            if ended.status or DECISIONS[1] not in state.texts or SECRET in state.texts:
                assert ended.status == 1
                assert any(path.name in ended.stdout for path in paths), ended
