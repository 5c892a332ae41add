"""The simple model that a real `Memory` is held against. It knows no events, ids, policies or devices."""

from datetime import datetime

import attrs

from carpeos.domain.record import Status
from carpeos.domain.turn import Place

PROJECTS = ("shop", "blog")
# Plain enough for any rule set to promote. Two choices for one topic contradict each other.
TOPICS = {
    "We decided to use {} as the database.": ("PostgreSQL", "MongoDB", "MySQL"),
    "From now on use {} as the package manager.": ("pnpm", "yarn"),
}
Fact = tuple[str | None, str, Status]
"""A project, a statement and its status."""


@attrs.frozen(order=True)
class Decision:
    project: str
    topic: str
    choice: str

    @property
    def text(self) -> str:
        return self.topic.format(self.choice)

    @property
    def place(self) -> Place:
        return Place(path=f"/code/{self.project}")

    def contradicts(self, other: "Decision") -> bool:
        return (self.project, self.topic) == (other.project, other.topic) and self.choice != other.choice


@attrs.define
class Model:
    said: dict[datetime, Decision] = attrs.Factory(dict)
    """What the person has said and not erased."""
    retracted: set[Decision] = attrs.Factory(set)
    claims: dict[str, Status] = attrs.Factory(dict)

    def erase(self, decision: Decision) -> None:
        self.said = {time: each for time, each in self.said.items() if each != decision}
        self.retracted.discard(decision)

    def facts(self) -> set[Fact]:
        memories = {(each.project, each.text, self._status(time)) for time, each in self.said.items()}
        return {*memories, *((PROJECTS[0], statement, status) for statement, status in self.claims.items())}

    def _status(self, time: datetime) -> Status:
        if self.said[time] in self.retracted:
            return "retracted"
        later = (each for then, each in self.said.items() if then > time and each not in self.retracted)
        return "outdated" if any(map(self.said[time].contradicts, later)) else "active"
