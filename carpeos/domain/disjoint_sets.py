"""Equivalence classes of names."""


class DisjointSets:
    """Union-find in which the least name leads its class, whatever the order of joining."""

    def __init__(self) -> None:
        self._parent: dict[str, str] = {}

    def find(self, name: str) -> str:
        leader = name
        while leader in self._parent:
            leader = self._parent[leader]
        while name != leader:
            self._parent[name], name = leader, self._parent[name]
        return leader

    def join(self, one: str, other: str) -> None:
        first, second = sorted((self.find(one), self.find(other)))
        if first != second:
            self._parent[second] = first
