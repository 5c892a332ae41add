"""Where VS Code and the editors made from it keep their data, and which folder each of their windows had open."""

import ntpath
import os
import posixpath
import re
import sys
from collections.abc import Iterable
from pathlib import Path, PurePath
from urllib.parse import unquote

import attrs

from carpeos.domain.evidence import repair
from carpeos.domain.turn import Place
from carpeos.errors import CarpeOSError
from carpeos_adapters.home.routing import NO_FOLDER
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.transcripts.fields import Fields, parsed, parsed_file

_URI = r"(?s)(?P<scheme>file|vscode-remote)://(?P<authority>[A-Za-z]:|[^/]*)(?P<path>/.*)"
_CONTAINER = r"dev-container\+((?:[0-9a-f]{2})+)"


@attrs.frozen(kw_only=True)
class Workspace(Place):
    """A window with several folders. The first is the project, as it is for a hook. The rules for all must agree."""

    others: tuple[str, ...]


def window_of(folders: Iterable[str | None], session_id: str) -> Place:
    """A session whose folder is not known is a project of its own, rather than a part of another."""
    first, *others = [*dict.fromkeys(filter(None, folders))] or [f"{NO_FOLDER} {session_id}"]
    return Workspace(path=first, others=tuple(others)) if others else Place(path=first)


def user_folders(*editors: str) -> list[Path]:
    """Those editors' `User` folders: where this system keeps them, and any that lie where another system does."""
    home = Path.home()
    roots = {
        "linux": Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config"),
        "darwin": home / "Library" / "Application Support",
        "win32": Path(os.environ.get("APPDATA") or home / "AppData" / "Roaming"),
    }
    folders = ((system, root / editor / "User") for editor in editors for system, root in roots.items())
    return [folder for system, folder in folders if system == sys.platform or os.path.isdir(folder)]


def folders_of_window(storage: Path) -> list[str]:
    """`storage` is the window's folder in `workspaceStorage`. None are known for a window that had none open."""
    window = Fields(parsed_file(str(storage / "workspace.json")))
    if folder := path_of(window.get("folder")):
        return [folder]
    return folders_in_workspace_file(path_of(window.get("workspace", "configuration")))


def folders_in_workspace_file(path: str | None) -> list[str]:
    """A `.code-workspace` file is JSON with comments."""
    if not (path and os.path.isfile(path)):
        return []
    try:
        workspace = Fields(Document.read(Path(path), allows_comments=True, allows_trailing_commas=True).data)
    except CarpeOSError:
        return []
    return [
        path_of(each.get("uri")) or os.path.normpath(PurePath(path).parent / (each.label("path") or ""))
        for each in workspace.children("folders")
    ]


def path_of(location: object) -> str | None:
    """The absolute path in a URI, in the object that an editor saves for one, or in a path. None for anything else."""
    if isinstance(location, dict):
        uri = Fields(location)
        if uri.kind("scheme") == "vscoderemote" and (local := _mounted_from(uri.label("authority") or "")):
            return local
        is_on_a_disk = uri.kind("scheme") in ("", "file", "vscoderemote")
        return path_of(uri.label("fsPath", "path", "external")) if is_on_a_disk else None
    if not isinstance(location, str):
        return None
    path = repair(location).replace("\0", "")
    if found := re.fullmatch(_URI, path):
        authority, path = unquote(found["authority"]), unquote(found["path"]).replace("\0", "")
        if local := _mounted_from(authority):
            return local
        if found["scheme"] == "file" and authority not in ("", "localhost"):
            path = authority + path if authority.endswith(":") else f"//{authority}{path}"
    if drive := re.match(r"/?([A-Za-z]):[/\\]", path):
        return ntpath.normpath(f"{drive[1].upper()}:\\{path[drive.end() :]}")
    return path if posixpath.isabs(path) or path.startswith("\\\\") else None


def _mounted_from(authority: str) -> str | None:
    """A dev container's name spells out the folder that it was opened on, which is what folder rules name."""
    if not (container := re.match(_CONTAINER, authority)):
        return None
    spelled = bytes.fromhex(container[1]).decode(errors="replace")
    return path_of(Fields(parsed(spelled)).label("hostPath") or spelled)
