"""Cline, from its source. Only its history is read."""

from __future__ import annotations

from carpeos_adapters.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from carpeos_adapters.transcripts.records import Format


class Cline(Host):
    name, title = "cline", "Cline"
    folder_variable = "CLINE_DIR"

    def history(self) -> list[Path]:
        from carpeos_adapters.hosts.cline.history import places

        return places()

    def formats(self) -> Sequence[Format]:
        from carpeos_adapters.hosts.cline.history import SESSION, TASK

        return SESSION, TASK
