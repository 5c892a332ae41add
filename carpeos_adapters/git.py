"""Reads a git checkout's files directly. The hooks use this, and have no time to start git."""

import os

from carpeos_adapters.storage.files import read_or_none


class Checkout:
    def __init__(self, root: str, git_folder: str) -> None:
        self._git_folder = git_folder
        shared = _text(os.path.join(git_folder, "commondir"))
        self.common_folder = os.path.realpath(os.path.join(git_folder, shared))
        is_named_git = os.path.basename(self.common_folder) == ".git"
        main = os.path.dirname(self.common_folder) if is_named_git else self.common_folder
        self.path = main if shared else root
        self.worktree = root if shared else None

    @property
    def branch(self) -> str | None:
        head = _text(os.path.join(self._git_folder, "HEAD"))
        return head.removeprefix("ref: refs/heads/") if head.startswith("ref: refs/heads/") else None

    @property
    def remote(self) -> str | None:
        """That of `origin`, else the first."""
        urls: dict[str, str] = {}
        section = ""
        for line in map(str.strip, _text(os.path.join(self.common_folder, "config")).splitlines()):
            name, _, value = line.partition("=")
            if line.startswith("["):
                section = line.lower()
            elif section.startswith("[remote ") and name.strip().lower() == "url":
                urls.setdefault(section, value.strip().strip('"'))
        url = urls.get('[remote "origin"]') or next(iter(urls.values()), None)
        return normalise_remote(url) if url else None


def find_checkout(folder: str) -> Checkout | None:
    """The checkout that an existing folder lies in."""
    if not os.path.isdir(folder):
        return None
    root = os.path.realpath(folder)
    while True:
        marker = os.path.join(root, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Checkout(root, marker)
        if os.path.isfile(marker) and (pointer := _text(marker)).startswith("gitdir:"):
            return Checkout(root, os.path.join(root, pointer.removeprefix("gitdir:").strip()))
        if os.path.dirname(root) == root:
            return None
        root = os.path.dirname(root)


def normalise_remote(url: str) -> str | None:
    """`host/owner/name`, the same for SSH and HTTPS, without credentials. None for a path on this machine."""
    scheme, has_scheme, rest = url.strip().rpartition("://")
    if scheme == "file" or rest.startswith(("/", ".", "~", "\\")) or rest[1:2] == ":":
        return None
    host, _, path = rest.rpartition("@")[2].partition("/")
    host, has_colon, after_colon = host.partition(":")
    if has_colon and not has_scheme:
        path = f"{after_colon}/{path}"
    path = path.partition("?")[0].strip("/").removesuffix(".git")
    return f"{host}/{path}".lower() if host and path else None


def _text(path: str) -> str:
    try:
        return (read_or_none(path) or b"").decode(errors="replace").strip()
    except OSError:
        return ""
