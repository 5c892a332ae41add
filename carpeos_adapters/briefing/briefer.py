"""Answers a hook from the ready brief, and opens the store only when that will not do."""

import time

from carpeos_adapters.briefing.ready import Ready, address_of, load_ready
from carpeos_adapters.briefing.sessions import Session
from carpeos_adapters.briefing.wording import Told, brief_of, reminder_of
from carpeos_adapters.crypto.keys import open_keyring
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.head_note import noted_head

_LONGEST_WAIT = 600


class Briefer:
    """For one run of the hook. A catch-up that misses the deadline is left running on a thread: see `is_behind`."""

    def __init__(self, folder: ZoneFolder, settings: Settings, cwd: str, session_id: str) -> None:
        self._deadline = time.monotonic() + min(settings.number("recall_seconds"), _LONGEST_WAIT)
        self._folder = folder
        self._settings = settings
        self._cwd = cwd
        self._address = address_of(cwd)
        self._keyring = open_keyring(folder)
        self._cache = SealedCache(folder.cache, self._keyring.cache_key)
        self._session = Session(self._cache, self._keyring, session_id)
        self.is_behind = False
        """Whether the zone has work left that there was no time for."""

    def at_start(self, *, resumed: bool) -> str:
        if not resumed:
            self._session.begin_afresh()
        ready = self._trusted()
        if ready is None or ready.backlog or tickets_in(self._folder.spool):
            ready = self._caught_up(fallback=ready)
        told = Told() if ready is None else self._brief(ready)
        self._session.record(told.ids, owed_brief=ready is None)
        return told.text

    def on_prompt(self, prompt: str) -> str:
        """Pending captures are left for the turn's end: this very prompt is among them."""
        is_owed = self._session.is_owed_brief
        if not (is_owed or (prompt and self._settings.flag("prompt_recall"))):
            return ""
        if (ready := self._trusted()) is None and (ready := self._caught_up(fallback=None)) is None:
            return ""
        told = self._brief(ready) if is_owed else self._reminder(ready, prompt)
        if told.ids or is_owed:
            self._session.record(told.ids)
        return told.text

    def _brief(self, ready: Ready) -> Told:
        return brief_of(ready, int(self._settings.number("brief_characters")))

    def _reminder(self, ready: Ready, prompt: str) -> Told:
        from carpeos_adapters.briefing.relevance import relevant

        return reminder_of(relevant(prompt, ready, self._session.knows))

    def _trusted(self) -> Ready | None:
        ready = load_ready(self._cache, self._keyring, self._address)
        return ready if ready is not None and ready.holds_at(noted_head(self._folder.database)) else None

    def _caught_up(self, fallback: Ready | None) -> Ready | None:
        import threading

        prepared: list[Ready] = []
        worker = threading.Thread(target=self._prepare, args=(prepared,), daemon=True)
        worker.start()
        worker.join(max(0, self._deadline - time.monotonic()))
        ready = prepared[0] if prepared else None
        self.is_behind = worker.is_alive() or (ready is not None and ready.backlog > 0)
        # Another process may have made it ready meanwhile.
        return next((each for each in (ready, self._trusted(), fallback) if each is not None), None)

    def _prepare(self, prepared: list[Ready]) -> None:
        try:
            from carpeos_adapters.briefing.preparing import prepare_here
            from carpeos_adapters.wiring import open_zone

            opened = open_zone(self._folder.home, trust_zone=self._folder.zone, cwd=self._cwd, via="hook")
            prepared.append(prepare_here(opened, self._address))
        except Exception as error:
            note_problem(self._folder.home, "recall-hook", error)
