"""Undoes what Windows PowerShell 5.1 does to Cursor's payloads.

Cursor saves a payload as UTF-8 and has PowerShell pipe the file to the hook. That release reads it in the system's
code page, which garbles all but ASCII for good and may eat a quotation mark. The file is there while the hook runs.
"""

import glob
import os
import re
from contextlib import suppress

_IDS = re.compile(rb'"(conversation_id|generation_id|hook_event_name)":\s*"([\w-]*)"')


def original_of(piped: bytes, temporary_folder: str) -> bytes:
    """The newest saved payload of the same event and turn, or else what was piped."""
    ids, saved = _IDS.findall(piped), []
    for path in glob.glob(os.path.join(glob.escape(temporary_folder), "cursor-hook-payload-*.json")) if ids else ():
        with suppress(OSError), open(path, "rb") as file:
            if _IDS.findall(content := file.read()) == ids:
                saved.append((os.path.getmtime(path), content))
    return max(saved)[1] if saved else piped
