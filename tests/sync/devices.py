"""Devices and a remote that live in memory, with the faults of real ones on demand."""

from datetime import UTC, datetime, timedelta
from random import Random

from carpeos.domain.turn import Place, Turn
from carpeos.errors import StorageUnavailable
from carpeos_adapters.crypto.vault import NaClVault
from carpeos_adapters.storage.in_memory import InMemoryCache, InMemoryEventStore, in_memory

KEY = bytes(range(32))
START = datetime(2026, 6, 1, tzinfo=UTC)
SHOP = Place(path="/code/shop")


class Crash(BaseException):
    """Stands for a killed process: the product catches no such thing."""


class Remote:
    def __init__(self):
        self.objects = {}
        self.late = set()
        self.requests = []
        self._fault = None

    def fail(self, after, error=StorageUnavailable, *, takes_effect=False):
        """The request after so many more fails, before or after it has done its work."""
        self._fault = (len(self.requests) + after, error, takes_effect)

    def heal(self):
        self._fault = None
        self.late.clear()

    def put(self, name, data):
        self._request("put", lambda: self.objects.__setitem__(name, data))

    def get(self, name):
        return self._request("get", lambda: None if name in self.late else self.objects.get(name))

    def names(self, prefix):
        return self._request("list", lambda: [name for name in self.objects if name not in self.late])

    def delete(self, name):
        self._request("delete", lambda: self.objects.pop(name, None))

    def holds(self, needle):
        return any(needle in data for data in self.objects.values())

    def _request(self, kind, work):
        self.requests.append(kind)
        if self._fault and len(self.requests) == self._fault[0] + 1:
            _, error, takes_effect = self._fault
            if takes_effect:
                work()
            raise error("The remote did not answer.")
        return work()


class Device:
    def __init__(self, name, remote, *, keys=(KEY,), skew=timedelta(0)):
        self.name, self.remote, self.now = name, remote, START + skew
        self.store, self.cache, self.vault = InMemoryEventStore(), InMemoryCache(), NaClVault(*keys)
        self.erasures_followed = 0
        self._random = Random(name)
        self.restart()

    def restart(self, **options):
        self.memory = in_memory(
            store=self.store,
            vault=self.vault,
            cache=self.cache,
            place=SHOP,
            clock=self._tick,
            random_bytes=self._random.randbytes,
            after_erasure=self._follow_erasure,
            **options,
        )

    def sync(self, mode="both", **options):
        return self.memory.replica().sync(self.remote, mode, device_id=self.name, device_name=self.name, **options)

    def status(self):
        return self.memory.replica().status()

    def hears(self, *said, session="s1", start=START - timedelta(days=1)):
        """Imports a conversation: each turn is the person's text, or a speaker and a text."""
        pairs = [each if isinstance(each, tuple) else ("human", each) for each in said]
        self.memory.ingest(
            Turn(
                text=text,
                speaker=speaker,
                provider="generic",
                session_id=session,
                said_at=start + timedelta(seconds=at),
            )
            for at, (speaker, text) in enumerate(pairs)
        )

    def memory_about(self, word):
        (found,) = (each for each in self.memory.list(all_projects=True) if word in each.statement)
        return found

    def forget(self, *reference, **target):
        plan = self.memory.plan_erasure(*reference, **target)
        self.memory.erase(plan)
        return plan

    def statements(self):
        return sorted(each.statement for each in self.memory.list(all_projects=True))

    def entries(self):
        return [entry for _, entry in self.store.read(0, 10**9)]

    def words(self):
        """All the free text that this device's key can still open."""
        return b"\n".join(self.vault.open(entry)[1] or b"" for entry in self.entries()).decode()

    def _follow_erasure(self, memory):
        memory.list()
        self.erasures_followed += 1

    def _tick(self):
        self.now += timedelta(seconds=1)
        return self.now


def settle(*devices):
    for device in devices * 2:
        device.sync()
