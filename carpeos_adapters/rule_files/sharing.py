"""Plans a change to the shared block of a file, so that the person can see it, and then writes just that."""

import os
from collections.abc import Sequence
from difflib import ndiff

import attrs

from carpeos.app.context.brief import short_id
from carpeos.app.share import Share
from carpeos.domain.record import Record, local_day
from carpeos.domain.turn import Place
from carpeos.errors import InvalidInput, NotFound
from carpeos_adapters.exports.managed_block import shared_line, shared_lines, with_shared
from carpeos_adapters.git import ask_in
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.rule_files.followed import Listed, root_of, shared_list, whole_checkout
from carpeos_adapters.rule_files.reading import decoded, leads_elsewhere
from carpeos_adapters.storage.files import read_or_none, remove, unavailable, write_atomically

_NEW_FILE_MODE = 0o644


@attrs.frozen
class Change:
    file: Listed
    before: str
    after: str
    encoding: str

    def differences(self) -> list[str]:
        """The lines that go and those that come, each behind `-` or `+`."""
        lines = ndiff(self.before.splitlines(), self.after.splitlines())
        return [line for line in lines if line[0] in "+-"]

    def write(self, folder: ZoneFolder) -> None:
        path = os.path.realpath(self.file.location)
        if _read(self.file).before != self.before:
            raise InvalidInput(f"{self.file.path} has changed meanwhile. Nothing was written; run this again.")
        shared_list(folder).change(lambda known: known if self.file in known else [*known, self.file])
        try:
            mode = os.stat(path).st_mode if os.path.exists(path) else _NEW_FILE_MODE
            if self.after or path != self.file.location:
                os.makedirs(os.path.dirname(path), exist_ok=True)
                write_atomically(path, self.after.encode(self.encoding))
                os.chmod(path, mode)
            else:
                remove(path)
        except OSError as error:
            raise unavailable("write", path, error) from error


def target_in(place: Place, named: str | None) -> Listed:
    root = root_of(place)
    if not os.path.isdir(root):
        raise NotFound("That project has no folder on this device. Run this in its checkout.")
    given = os.path.abspath(os.path.expanduser(named)) if named else os.path.join(root, "AGENTS.md")
    location = os.path.join(os.path.realpath(os.path.dirname(given)), os.path.basename(given))
    path = os.path.relpath(location, root).replace(os.sep, "/")
    if path.startswith(("../", ".git/")) or os.path.isdir(location):
        raise InvalidInput(f"{given} is not a file of this project. Name one in {root}, such as CLAUDE.md.")
    file = Listed(place=whole_checkout(place), path=path)
    if leads_elsewhere(file):
        raise InvalidInput(f"{path} is a link to {os.path.realpath(location)}. Nothing was written; use --to FILE.")
    return file


def adding(file: Listed, shares: Sequence[Share]) -> Change:
    """A line that is there already keeps its place. One that a teammate has shared in the same words is enough."""
    change, author = _read(file), _author(file.place)
    for share in shares:
        line = shared_line(share.statement, author, local_day(share.record.said_at), short_id(share.record.id))
        (new,), present = shared_lines(line), shared_lines(change.after)
        own = [each for each in present if any(an_id.startswith(each.id) for an_id in share.ids)]
        same = next((each for each in present if each.markdown == new.markdown), None)
        edits: dict[int, str | None] = {each.number: None for each in own if each != same}
        if own and not same:
            edits[own[0].number] = line
        change = _edited(change, edits, [] if own or same else [line])
    return change


def removing(file: Listed, ids: Sequence[str]) -> Change:
    change = _read(file)
    for an_id in ids:
        named = [each for each in shared_lines(change.before) if each.id.startswith(an_id) or an_id.startswith(each.id)]
        if len({each.id for each in named}) != 1:
            raise NotFound(f"{file.path} has no one shared line with the id {an_id}. Each line ends with its id.")
        change = _edited(change, {each.number: None for each in shared_lines(change.after) if each.id == named[0].id})
    return change


def id_in(line: Record) -> str:
    """The id that a shared line ends with."""
    return next((each.id for each in shared_lines(line.source.quote)), line.id)


def _edited(change: Change, edits: dict[int, str | None], added: Sequence[str] = ()) -> Change:
    try:
        return attrs.evolve(change, after=with_shared(change.after, edits, added)) if edits or added else change
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was written to {change.file.path}: {error}.") from error


def _read(file: Listed) -> Change:
    try:
        text, encoding = decoded(read_or_none(file.location) or b"")
    except OSError as error:
        raise unavailable("read", file.location, error) from error
    except InvalidInput as error:
        raise InvalidInput(f"Nothing was written to {file.path}: {error}.") from error
    return Change(file, text, text, encoding)


def _author(place: Place) -> str:
    name = ask_in(root_of(place), "config", "user.name")
    if not name.strip():
        raise InvalidInput('A shared line names its author. Tell git your name: git config user.name "Your Name"')
    return name.strip()
