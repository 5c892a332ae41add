"""One change to one of the person's files, which can be shown before it is made."""

import os
import stat
from pathlib import Path

import attrs

from carpeos.errors import StorageUnavailable
from carpeos_adapters.storage.files import remove, unavailable, write_atomically


def backup_of(path: Path) -> Path:
    """Beside a link, not beside its target: that may lie in a repository."""
    return path.with_name(f"{path.name}.carpeos-bak")


@attrs.frozen(kw_only=True)
class Change:
    path: Path
    purpose: str
    content: bytes | None
    """None deletes the file."""
    mode: int = 0o600
    """For a new file. One that exists keeps its own, and gains these permissions."""
    backup: bytes | None = None
    spends_backup: bool = False

    def apply(self) -> None:
        target = Path(os.path.realpath(self.path))
        if target.exists() and not os.access(target, os.W_OK):
            raise StorageUnavailable(f"{self.path} is read-only, so it was left alone.")
        try:
            if self.backup is not None:
                write_atomically(str(backup_of(self.path)), self.backup)
            if self.content is None:
                remove(str(target))
            else:
                _write(target, self.content, self.mode)
            if self.spends_backup:
                remove(str(backup_of(self.path)))
        except OSError as error:
            raise unavailable("write", str(self.path), error) from error


def _write(target: Path, content: bytes, mode: int) -> None:
    before = target.stat() if target.exists() else None
    target.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(str(target), content)
    target.chmod(mode | (stat.S_IMODE(before.st_mode) if before else 0))
    if before and before.st_uid != target.stat().st_uid:
        # Under sudo the file must stay its owner's.
        os.chown(target, before.st_uid, before.st_gid)
