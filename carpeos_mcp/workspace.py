"""Which folder the agent works in. Some hosts start the server in `~` or `/`, so its own folder may not be that one."""

import os
from collections.abc import Sequence
from pathlib import Path

from carpeos_adapters.hosts.registry import HOSTS


def working_folders(cwd: str, roots: Sequence[str]) -> tuple[str, ...]:
    """One if it is known, several if the client has several open, and none if there is no way to tell."""
    here = Path(cwd).resolve()
    is_telling = here not in (Path.home().resolve(), here.parent)
    if is_telling and (not roots or any(here.is_relative_to(Path(root).resolve()) for root in roots)):
        return (cwd,)
    return tuple(dict.fromkeys(roots)) or _named_by_the_host()


def _named_by_the_host() -> tuple[str, ...]:
    for folder in (os.environ.get(host.project_variable) for host in HOSTS.values()):
        if folder and os.path.isdir(folder):
            return (folder,)
    # Cursor lists a window's folders.
    return tuple(filter(os.path.isdir, os.environ.get("WORKSPACE_FOLDER_PATHS", "").split(",")))
