"""What Cursor's CLI keeps of a chat besides its transcript, in `chats/WORKSPACE/CHAT`."""

import glob
import os
from pathlib import Path

from carpeos_adapters.transcripts.fields import Fields, parsed_file
from carpeos_adapters.transcripts.times import time_or_none
from carpeos_adapters.transcripts.workspaces import path_of

_TYPED = "prompt_history.json"


class CliChat:
    """Knows nothing of an editor's chat, or of one from a version that kept no `meta.json`."""

    def __init__(self, root: Path, chat_id: str) -> None:
        self._roots = [root, Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "cursor")]
        found = (path for each in self._roots for path in each.glob(f"chats/*/{glob.escape(chat_id)}/meta.json"))
        self._path = next(found, None)
        self._meta = Fields(parsed_file(str(self._path)) if self._path else None)

    @property
    def folder(self) -> str | None:
        return path_of(self._meta.get("cwd"))

    @property
    def is_scripted(self) -> bool:
        """The terminal interface lists what is typed into it, and `-p` does not. Older versions kept one list."""
        began = time_or_none(self._meta.get("createdAtMs"))
        if not (self._path and began) or self._path.with_name(_TYPED).exists():
            return False
        shared = (each / _TYPED for each in self._roots)
        return not any(each.exists() and each.stat().st_mtime >= began.timestamp() for each in shared)
