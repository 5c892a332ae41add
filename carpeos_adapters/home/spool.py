"""The reader's half of the spool: opens what the capture hook has sealed."""

import math
import os
import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import attrs

from carpeos.domain.turn import Place, Turn
from carpeos.errors import Damaged, InvalidInput
from carpeos_adapters.crypto.captures import unseal_capture
from carpeos_adapters.crypto.keys import Keyring, open_keyring
from carpeos_adapters.git import folder_in
from carpeos_adapters.home.layout import DEFAULT_ZONE, ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.routing import Routes
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import deliver, tickets_in
from carpeos_adapters.storage.files import make_private_folder, read_or_none, remove, unavailable


class SealedSpool:
    def __init__(self, folder: ZoneFolder, keyring: Keyring) -> None:
        self._folder = folder
        self._keyring = keyring

    def pending(self) -> Sequence[str]:
        try:
            return tickets_in(self._folder.spool)
        except OSError as error:
            raise unavailable("list", self._folder.spool, error) from error

    def open(self, ticket: str) -> Sequence[Turn]:
        path = os.path.join(self._folder.spool, ticket)
        try:
            sealed = read_or_none(path)
        except OSError as error:
            raise unavailable("read", path, error) from error
        if sealed is None:
            return []
        try:
            envelope, payload = unseal_capture(sealed, self._keyring)
            recovered, live = _turns_in(envelope, payload)
        except Exception as error:
            # Whatever is wrong with one capture, it must not stand in the way of the later ones.
            _set_aside(self._folder, path, error)
            return []
        # The hook routed what it was sent. The transcript also has what was said in other folders, and at other times.
        routes = Routes(Settings(self._folder.home), envelope.get("zone")) if recovered else None
        return _as_seen(
            [*(turn for turn in recovered if routes and self._belongs(turn, envelope, routes)), *live], envelope
        )

    def _belongs(self, turn: Turn, envelope: dict[str, Any], routes: Routes) -> bool:
        folder = turn.place.path if turn.place else envelope["cwd"]
        checkout = envelope.get("checkout") if folder == envelope["cwd"] else None
        said_at = turn.said_at.timestamp() if turn.said_at else envelope["received_at"]
        return routes.route(folder, checkout, said_at=said_at, session=turn.session_id) == self._folder.zone

    def discard(self, ticket: str) -> None:
        path = os.path.join(self._folder.spool, ticket)
        try:
            remove(path)
        except OSError as error:
            raise unavailable("delete", path, error) from error

    def damage(self) -> list[str]:
        """The captures, waiting or set aside, whose bytes do not open."""
        problems = []
        for folder in (self._folder.spool, self._folder.set_aside):
            for path in (os.path.join(folder, ticket) for ticket in tickets_in(folder)):
                try:
                    if (sealed := read_or_none(path)) is not None:
                        unseal_capture(sealed, self._keyring)
                except Damaged:
                    problems.append(
                        f"The capture {path} does not open. "
                        "`carpeos import` finds its turn in the host's history; then delete it."
                    )
        return problems


def route_parked(home: str, settings: Settings) -> None:
    """Deliver the captures that were made while the settings could not be read."""
    folder = ZoneFolder(home, DEFAULT_ZONE)
    with suppress(OSError):
        for path in (os.path.join(folder.unrouted, ticket) for ticket in tickets_in(folder.unrouted)):
            if sealed := read_or_none(path):
                try:
                    envelope, payload = unseal_capture(sealed, open_keyring(folder))
                    deliver(home, settings, envelope, payload, said_at=envelope["received_at"])
                except (Damaged, InvalidInput) as error:
                    _set_aside(folder, path, error)
            remove(path)


def _turns_in(envelope: dict[str, Any], payload: bytes) -> tuple[list[Turn], list[Turn]]:
    from carpeos_adapters.hosts.captures import turns_of

    received_at = datetime.fromtimestamp(envelope["received_at"], UTC)
    recovered, live = turns_of(
        payload, provider=envelope["provider"], environment=envelope["environment"], received_at=received_at
    )
    # A time that is still to come was a fast clock's, and the log sees to those.
    if (not_before := envelope.get("not_before", math.inf)) <= time.time():
        slow_by = timedelta(seconds=not_before - envelope["received_at"])
        live = [attrs.evolve(turn, said_at=(turn.said_at or received_at) + slow_by) for turn in live]
    return recovered, live


def place_in(envelope: dict[str, Any]) -> Place:
    """The hook saw the checkout as it was then: by now the branch may have changed, or the worktree be gone."""
    return Place(
        path=envelope.get("checkout") or envelope["cwd"],
        remote=envelope.get("remote"),
        worktree=envelope.get("worktree"),
        branch=envelope.get("branch"),
        folder=folder_in(envelope.get("worktree") or envelope.get("checkout"), envelope["cwd"]),
    )


def _as_seen(turns: list[Turn], envelope: dict[str, Any]) -> list[Turn]:
    seen = place_in(envelope)
    return [
        turn if turn.place and turn.place.path != envelope["cwd"] else attrs.evolve(turn, place=seen) for turn in turns
    ]


def _set_aside(folder: ZoneFolder, path: str, error: Exception) -> None:
    note_problem(folder.home, "capture", error)
    try:
        make_private_folder(folder.set_aside)
        with suppress(FileNotFoundError):
            os.replace(path, os.path.join(folder.set_aside, os.path.basename(path)))
    except OSError as failure:
        raise unavailable("set aside", path, failure) from failure
