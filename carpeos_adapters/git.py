"""Reads a git checkout's files directly. The hooks use this, and have no time to start git."""

import os

from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.files import read_or_none

_GIT_SECONDS = 10


class Checkout:
    def __init__(self, root: str, git_folder: str) -> None:
        self.root, self._git_folder = root, git_folder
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
    def head_log(self) -> str:
        return _text(os.path.join(self._git_folder, "logs", "HEAD"))

    @property
    def remote(self) -> str | None:
        """That of `origin`, else the first."""
        urls: dict[str, str] = {}
        section = ""
        for line in map(str.strip, self.read("config").splitlines()):
            name, _, value = line.partition("=")
            if line.startswith("["):
                section = line.lower()
            elif section.startswith("[remote ") and name.strip().lower() == "url":
                urls.setdefault(section, value.strip().strip('"'))
        url = urls.get('[remote "origin"]') or next(iter(urls.values()), None)
        return normalise_remote(url) if url else None

    def folder_of(self, path: str) -> str | None:
        return folder_in(self.root, path)

    def read(self, name: str) -> str:
        """One of the files that all worktrees share."""
        return _text(os.path.join(self.common_folder, name))

    def has_ref(self, name: str) -> bool:
        return bool(self.read(name)) or f" {name}\n" in self.read("packed-refs") + "\n"

    def has_known(self, branch: str) -> bool:
        """Whether the branch is there, or was merged or checked out before it was deleted."""
        records = (self.read(name) + "\n" for name in ("packed-refs", "logs/HEAD", "config"))
        marks = (f"/{branch}\n", f"merge {branch}:", f" to {branch}\n", f'[branch "{branch}"]')
        return self.has_ref(f"refs/heads/{branch}") or any(mark in record for record in records for mark in marks)

    @property
    def refs_version(self) -> str:
        """Changes when a main line moves, here or at `origin`."""
        paths = (
            os.path.join(self.common_folder, name) for name in ("refs/heads", "refs/remotes/origin", "packed-refs")
        )
        return " ".join(str(os.stat(path).st_mtime_ns) for path in paths if os.path.exists(path))

    def ask(self, *arguments: str) -> str | None:
        """What git prints for some revisions, or None. It never reaches the network."""
        status, printed = _git(["--git-dir", self.common_folder, *arguments, "--"], _GIT_SECONDS)
        return printed.strip() if status == 0 else None


def ask_in(folder: str, *arguments: str, seconds: int = _GIT_SECONDS) -> str:
    """What git prints in a working tree. Status 1 means that it found nothing."""
    settings = ("-c", "core.fsmonitor=false", "-c", "core.quotePath=false", "-c", "log.showSignature=false")
    status, printed = _git(["-C", folder, "--no-optional-locks", *settings, *arguments], seconds)
    if status not in (0, 1):
        raise StorageUnavailable(f"`git {arguments[0]}` gave no answer in {folder}. Try `git status` there.")
    return printed


def _git(arguments: list[str], seconds: int) -> tuple[int | None, str]:
    import subprocess

    # Those that say where the person's own settings are stay. The rest may point at another repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if name.startswith("GIT_CONFIG") or not name.startswith("GIT_")
    }
    try:
        done = subprocess.run(
            ["git", *arguments],
            env=environment | {"GIT_NO_LAZY_FETCH": "1"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=seconds,
        )
    except (OSError, subprocess.SubprocessError):
        return None, ""
    return done.returncode, done.stdout.decode(errors="replace")


def find_checkout(folder: str) -> Checkout | None:
    """The checkout that an existing folder lies in."""
    if not os.path.isdir(folder):
        return None
    root = real = os.path.realpath(folder)
    while True:
        marker = os.path.join(root, ".git")
        if os.path.isfile(os.path.join(marker, "HEAD")):
            return Checkout(root, marker) if _belongs_to(root, marker, real) else None
        if os.path.isfile(marker) and (pointer := _text(marker)).startswith("gitdir:"):
            return Checkout(root, os.path.join(root, pointer.removeprefix("gitdir:").strip()))
        if os.path.dirname(root) == root:
            return None
        root = os.path.dirname(root)


def _belongs_to(root: str, git_folder: str, folder: str) -> bool:
    """A repository in the user's home is for dotfiles, and has only the folders there in which it tracks a file."""
    if folder == root or root != os.path.realpath(os.path.expanduser("~")):
        return True
    index = read_or_none(os.path.join(git_folder, "index")) or b""
    wanted = os.fsencode(os.path.relpath(folder, root).replace(os.sep, "/")) + b"/"
    start = 0
    while (start := index.find(wanted, start + 1)) > 0:
        # In the index a path follows twelve bits that give its length.
        if int.from_bytes(index[start - 2 : start]) & 0xFFF == index.find(b"\0", start) - start:
            return True
    return False


def folder_in(root: str | None, path: str) -> str | None:
    """Relative to a checkout's root, with slashes. None for the root, and for a path outside it."""
    real, prefix = os.path.realpath(path), os.path.join(root or "", "")
    return real.removeprefix(prefix).replace(os.sep, "/") if root and real.startswith(prefix) else None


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
