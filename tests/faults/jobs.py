"""The jobs that faults strike in, and what has to be true afterwards."""

import json
import shutil
from collections import Counter

import attrs

from carpeos.codec import decode
from carpeos.domain import Evidence
from carpeos_adapters import HybridIndex
from tests.support import files_holding, open_zone

SECRET = "Never mention Zanzibarqux in the release notes."
DECISIONS = [f"We decided to use {choice} as the database." for choice in ("MongoDB", "PostgreSQL")]
HEADERS = 3 * 4096
"""The bytes at the start of a DuckDB file without which DuckDB refuses it."""


class Site:
    """A folder with homes, a project and perhaps a remote, which can be saved and put back as a whole."""

    def __init__(self, forker, root):
        self.forker, self.root = forker, root
        self.home, self.project = root / "home", root.with_name("shop")
        self.zone = self.home / "zones" / "tz_local_default"
        self.acknowledged = []
        root.mkdir()
        self.project.mkdir()

    def save(self):
        shutil.rmtree(self.root.with_name("saved"), ignore_errors=True)
        shutil.copytree(self.root, self.root.with_name("saved"))

    def put_back(self):
        shutil.rmtree(self.root)
        shutil.copytree(self.root.with_name("saved"), self.root)

    def call(self, *arguments, home=None, **options):
        arguments = [*map(str, arguments), *([] if arguments and arguments[0].endswith("-hook") else ["--json"])]
        return {"arguments": arguments, "cwd": self.project, "env": {"CARPEOS_HOME": home or self.home}, **options}

    def hook(self, text, **options):
        payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(self.project), "prompt": text}
        return self.call("capture-hook", "--provider", "claude", stdin=json.dumps(payload), **options)

    def run(self, call, **faults):
        return self.forker(call | faults)[0]

    def ask(self, *arguments, **options):
        ended = self.run(self.call(*arguments, **options))
        assert ended.status == 0, ended
        return ended.answer

    def shell(self, script, *arguments):
        ended = self.run(self.call(), program=["sh", "-ec", script, "sh", *arguments])
        assert ended.status == 0, ended

    def types(self, *texts):
        for text in texts:
            ended = self.run(self.hook(text))
            assert (ended.status, ended.stdout, ended.stderr) == (0, "", "")
            self.acknowledged.append(text)

    def state(self, home=None):
        """After a read has caught up: how often each text is in the log, the memories, and the stored entries."""
        opened = open_zone(home or self.home, cwd=str(self.project))
        records = opened.memory.list(status="all")
        with opened.store.locked():
            assert [*opened.memory.verify().problems, *opened.spool.damage()] == []
            entries = [entry for _, entry in opened.store.read(0, 1_000_000)]
        events = [decode(entry.event_id, *opened.vault.open(entry)) for entry in entries]
        texts = Counter(event.text for event in events if isinstance(event, Evidence) and event.words)
        memories = sorted((each.status, each.statement, len(each.confirmed_at)) for each in records)
        return State(texts, memories, entries, opened)


@attrs.frozen
class State:
    texts: Counter
    memories: list
    entries: list = attrs.field(eq=False, repr=False)
    opened: object = attrs.field(eq=False, repr=False)

    def sealed_parts_of(self, word):
        holding = [entry for entry in self.entries if word.encode() in (self.opened.vault.open(entry)[1] or b"")]
        return [part for entry in holding for part in (entry.wrapped_key, entry.value)]


class Job:
    """Making one prepares the site. `call` starts the work, and can be repeated until it succeeds."""

    def __init__(self, site):
        self.site = site
        site.types(DECISIONS[0], SECRET)
        self.secret_id = site.ask("memory", "search", "Zanzibarqux")["results"][0]["id"]
        self.secret_parts = site.state().sealed_parts_of("Zanzibarqux")
        self.call = self.prepare()
        site.save()

    def expect_sound(self):
        """At whatever point the job stopped, nothing that was acknowledged is lost and nothing is doubled."""
        state = self.site.state()
        assert set(state.texts.values()) == {1}
        assert set(self.site.acknowledged) - {SECRET} <= set(state.texts)
        if SECRET in state.texts:
            assert ("active", SECRET, 0) in state.memories
        else:
            self.expect_erased(state)
        return state

    def expect_erased(self, state):
        raise AssertionError("A capture is gone, and nobody erased it.")

    def finish(self):
        """Runs the job to its end, and returns the state that it leaves."""
        ended = self.site.run(self.call)
        assert ended.status == 0, ended
        return self.expect_sound()


class Capture(Job):
    text = DECISIONS[1] + " Here is the log:\n" + "a line of it\n" * 600 + "and its end"

    def prepare(self):
        return self.site.hook(self.text)

    def expect_sound(self):
        # A host that sends one prompt again after a failure has said it twice.
        state = self.site.state()
        assert set(self.site.acknowledged) <= set(state.texts) <= {*self.site.acknowledged, self.text}
        assert all(state.texts[text] == 1 for text in self.site.acknowledged)
        return state


class CatchUp(Job):
    def prepare(self):
        self.site.types(DECISIONS[1], *(f"Please look at ticket {number}." for number in range(12)))
        return self.site.call("catch-up")


class Import(Job):
    def prepare(self):
        path = self.site.project / "turns.jsonl"
        texts = [DECISIONS[1], *(f"Build {number} has finished." for number in range(60))]
        turns = [
            {"text": text, "speaker": "tool" if number else "human", "session_id": "old", "time": 1.7e9 + number}
            for number, text in enumerate(texts)
        ]
        path.write_text("\n".join(map(json.dumps, turns)))
        self.site.types("Please look at ticket 1.")
        return self.site.call("import", path)


class Erasure(Job):
    def prepare(self):
        self.site.ask("memory", "search", "Zanzibarqux", "--include-evidence")
        self.site.types("Please look at ticket 1.")
        return self.site.call("forget", self.secret_id, "--yes")

    def expect_erased(self, state):
        assert state.sealed_parts_of("Zanzibarqux") == []
        assert [path for part in self.secret_parts for path in files_holding(self.site.home, part)] == []
        index = HybridIndex(state.opened.cache)
        assert "Zanzibarqux" not in str([index.contents("memories"), index.contents("evidence")])

    def finish(self):
        ended = self.site.run(self.call)
        assert ended.status == 0 or "erased already" in ended.stdout, ended
        return self.expect_sound()


class Sync(Erasure):
    """This home pushes a capture, and pulls a decision and an erasure that were made on another."""

    def prepare(self):
        site, self.other = self.site, self.site.root / "other"
        (site.root / "remote").mkdir()
        invite = site.ask("sync", "init", "--remote", site.root / "remote")["invite"]
        site.ask("sync", "once")
        site.ask("sync", "join", stdin=invite, home=self.other)
        site.ask("sync", "once", home=self.other)
        site.ask("remember", DECISIONS[1], home=self.other)
        site.ask("forget", self.secret_id, "--yes", home=self.other)
        site.types("Never deploy on Fridays.")
        return site.call("sync", "once")

    def finish(self):
        state = Job.finish(self)
        self.site.ask("sync", "once", home=self.other)
        assert self.site.state(self.other) == state
        assert [path for part in self.secret_parts for path in files_holding(self.site.root, part)] == []
        return state


class Repair(Job):
    """The database has lost its headers. A conflicted copy beside it has the only record of one capture."""

    def prepare(self):
        site, database = self.site, self.site.zone / "events.duckdb"
        site.save()
        site.types(DECISIONS[1])
        site.state()
        copy = database.read_bytes()
        site.put_back()
        site.types("Never deploy on Fridays.")
        site.state()
        database.with_name("events.sync-conflict-20260101.duckdb").write_bytes(copy)
        database.write_bytes(bytes(HEADERS) + database.read_bytes()[HEADERS:])
        site.types("Please look at ticket 1.")
        return site.call("repair")

    def expect_sound(self):
        """A session may read the half-repaired zone before the person runs `repair` again."""
        read = self.site.run(self.site.call("list"))
        assert read.status == 0 or "carpeos repair" in read.answer["error"]["message"], read
        self.site.ask("repair")
        return super().expect_sound()


JOBS = [Capture, CatchUp, Import, Erasure, Sync, Repair]
