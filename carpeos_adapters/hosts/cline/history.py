"""Cline's two stores: sessions, which the CLI and newer extensions write, and the older extensions' tasks."""

import os
from pathlib import Path

from carpeos_adapters.hosts.cline import Cline, sessions, tasks
from carpeos_adapters.transcripts.records import Format
from carpeos_adapters.transcripts.workspaces import user_folders

_EDITORS = ("Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf")
_REMOTE_EDITORS = (".vscode-server", ".vscode-server-insiders", ".cursor-server")
_EXTENSION = "globalStorage/saoudrizwan.claude-dev"


def places() -> list[Path]:
    data = Path(os.environ.get("CLINE_DATA_DIR") or Cline().folder / "data")
    users = [*user_folders(*_EDITORS), *(Path.home() / name / "data" / "User" for name in _REMOTE_EDITORS)]
    folders = [each for root in (data, *(user / _EXTENSION for user in users)) for each in root.glob("tasks/*/")]
    return [
        *sorted(filter(None, map(tasks.file_in, folders))),
        *sorted(Path(os.environ.get("CLINE_SESSION_DATA_DIR") or data / "sessions").glob(f"*/*{sessions.SUFFIX}")),
    ]


SESSION = Format("cline session", sessions.read, sessions.recognises, file_for=sessions.file_for)
TASK = Format("cline task", tasks.read, tasks.recognises, file_for=tasks.file_for)
