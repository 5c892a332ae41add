"""Holds a tool call against the project's sealed rulebook. Only a call that matches a rule may open the store."""

import os
import time

from carpeos.app.context.guard.rulebook import Breach, Rulebook
from carpeos.app.context.guard.tally import TALLY, with_call
from carpeos_adapters.crypto.keys import read_keyring
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home.briefs.ready import RULEBOOK, address_of, cache_name
from carpeos_adapters.home.briefs.sessions import Session
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.hosts.tool_call import ToolCall
from carpeos_adapters.storage.cache import SealedCache

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.app.context.guard.acts import Act


class CallGuard:
    """For one run of the hook."""

    def __init__(self, folder: ZoneFolder, settings: Settings, cwd: str, listener: str) -> None:
        self._folder = folder
        self._settings = settings
        self._cwd = cwd
        # Being told a rule in the brief does not use up its one refusal, so this is a record of its own.
        self._listener = f"{listener} guard"
        self._keyring = read_keyring(folder)
        self._cache = SealedCache(folder.cache, self._keyring.cache_key)
        self._name = cache_name(RULEBOOK, address_of(cwd), self._keyring)

    def breaches(self, call: ToolCall) -> list[Breach]:
        """The rules that the call goes against: those that deny it, then those that this session has not met."""
        if (rulebook := self._rulebook()) and not _may_concern(rulebook, call):
            return []
        acts = _acts_of(call, self._cwd)
        if rulebook and not self._unmet(rulebook, acts):
            return []
        from carpeos_adapters.home.briefs.briefer import Briefer

        briefer = Briefer(self._folder, self._settings, self._cwd, self._listener)
        is_current = rulebook is not None and briefer.is_current(rulebook.header["head"])
        if briefer.settle(is_current=is_current):
            rulebook = self._rulebook()
            return self._unmet(rulebook, acts) if rulebook and briefer.is_current(rulebook.header["head"]) else []
        # Words that are still unread may have reversed the rule, so no refusal is final.
        return self._unmet(rulebook, acts, may_deny=False) if rulebook and is_current else []

    def note(self, breaches: list[Breach], *, is_stopped: bool) -> bool:
        """False if that could not be stored, as on a full disk: the call would then be refused for ever."""
        ids = [each.item.id for each in breaches]
        self._session().record(ids)
        self._cache.save(TALLY, with_call(self._cache.load(TALLY), ids, time.time(), is_stopped=is_stopped))
        return self._session().knows(breaches[0].item)

    def _unmet(self, rulebook: Rulebook, acts: "list[Act]", *, may_deny: bool = True) -> list[Breach]:
        breaches = list(rulebook.broken_by(acts))
        if not breaches:
            return []
        for each in breaches:
            each.is_final &= may_deny
        session = self._session()
        unmet = (each for each in breaches if each.is_final or not session.knows(each.item))
        return sorted(unmet, key=lambda each: not each.is_final)

    def _rulebook(self) -> Rulebook | None:
        content = self._cache.load(self._name)
        return Rulebook(content) if content else None

    def _session(self) -> Session:
        return Session(self._cache, self._keyring, self._listener)


def _may_concern(rulebook: Rulebook, call: ToolCall) -> bool:
    """Told without the shell's parser and the matching of globs, which take long to import."""
    if call.command or any(action == "delete" for action, _ in call.files):
        return not rulebook.is_empty
    # A path may be relative to either.
    folders = f"{os.path.abspath(call.folder)} {os.path.expanduser('~')}"
    return any(
        rulebook.may_ban({"read"} if action == "read" else {"edit", "create"}, f"{folders} {path}")
        for action, path in call.files
    )


def _acts_of(call: ToolCall, cwd: str) -> "list[Act]":
    from carpeos.app.context.guard.acts import Site, file_act, shell_acts

    checkout = find_checkout(cwd)
    # The root as the host spells it, which may be through a link.
    below = checkout and checkout.folder_of(cwd)
    root = _slashed(os.path.abspath(cwd)).removesuffix(f"/{below}") if below else _slashed(os.path.abspath(cwd))
    home = _slashed(os.path.expanduser("~"))
    site = Site(
        root, _slashed(os.path.abspath(call.folder)), checkout.branch if checkout else None, home, os.path.exists
    )
    ran = shell_acts(call.command, site, is_powershell=call.is_powershell)
    return [*ran, *(file_act(action, _slashed(path), site) for action, path in call.files)]


def _slashed(path: str) -> str:
    return path.replace(os.sep, "/")
