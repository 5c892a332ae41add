"""How far a job has come in each partition, so that it looks only at those that have changed since."""

import json

from carpeos.app.zone import Zone


class Bookmarks:
    """They are this device's own. Losing them only means doing the job again."""

    def __init__(self, zone: Zone, job: str, *, also: str = "") -> None:
        """`also` stands for whatever else the job depends on."""
        self._cache, self._name = zone.cache, f"bookmarks-{job}"
        self._versions = {partition: version + also for partition, version in zone.views().versions().items()}
        self._marks: dict[str, list[str]] = json.loads(zone.cache.load(self._name) or b"{}")

    @property
    def partitions(self) -> list[str]:
        return sorted(self._versions)

    @property
    def behind(self) -> list[str]:
        return [each for each in self.partitions if self._marks.get(each, [])[:1] != [self._versions[each]]]

    def notes(self, partition: str) -> set[str]:
        """What the job noted there the last time."""
        return set(self._marks[partition][1].split()) if partition in self._marks else set()

    def advance(self, notes: dict[str, set[str]]) -> None:
        """The job has done these partitions, as they were when the bookmarks were read."""
        if notes:
            self._marks |= {key: [self._versions[key], " ".join(each)] for key, each in notes.items()}
            self._cache.save(self._name, json.dumps(self._marks).encode())
