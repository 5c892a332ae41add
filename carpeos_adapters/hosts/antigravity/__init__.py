"""Antigravity, from its files and others' notes on them. Only its history is read."""

from __future__ import annotations

from carpeos_adapters.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from carpeos_adapters.transcripts.records import Format


class Antigravity(Host):
    name, title = "antigravity", "Antigravity"

    def history(self) -> list[Path]:
        from carpeos_adapters.hosts.antigravity.history import places

        return places()

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.antigravity.history import TRANSCRIPT

        return (TRANSCRIPT,)
