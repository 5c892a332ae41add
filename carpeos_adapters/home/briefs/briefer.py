"""Answers a hook from the ready brief, and opens the store only when that will not do."""

import os
import time
from collections.abc import Callable

from carpeos.app.context.brief import Told, brief_of, reminder_of
from carpeos.app.context.file_lines import marked, with_file_lines
from carpeos.app.context.handoff import with_handoff
from carpeos.errors import Damaged
from carpeos_adapters.crypto.keys import open_keyring
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home import open_turns
from carpeos_adapters.home.briefs.inspected import Inspected, Inspections
from carpeos_adapters.home.briefs.lessons import ReadyLessons
from carpeos_adapters.home.briefs.ready import Ready, address_of, cache_name, load_ready
from carpeos_adapters.home.briefs.sessions import Session
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.problems import note_problem
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.files import read_or_none
from carpeos_adapters.storage.head_note import noted_head
from carpeos_adapters.transcripts.fields import parsed

_LONGEST_WAIT = 600
_MOST_OPENED = 2
_ANNOUNCED = "state-announced-"
_ANNOUNCED_KEPT = 200


class Briefer:
    """For one run of the hook. A catch-up that misses the deadline is left running on a thread: see `is_behind`."""

    def __init__(
        self, folder: ZoneFolder, settings: Settings, cwd: str, session_id: str, host: Host | None = None
    ) -> None:
        self._deadline = time.monotonic() + min(settings.number("recall_seconds"), _LONGEST_WAIT)
        self._folder = folder
        self._settings = settings
        self._cwd = cwd
        self._session_id = session_id
        self._host = host or Host()
        self._address = address_of(cwd)
        self._keyring = open_keyring(folder)
        self._cache = SealedCache(folder.cache, self._keyring.cache_key)
        self._session = Session(self._cache, self._keyring, session_id)
        self._has_before_it: Callable[[bytes], bool] | None = None
        self._found: Inspected | None = None
        self.is_behind = False
        """Whether the zone has work left that there was no time for."""

    def at_start(self, source: str) -> str:
        self._session.source = source
        if source != "resume" or not self._host.keeps_brief:
            self._session.begin_afresh()
        open_turns.collect(self._folder, self._settings, self._keyring, self._cwd)
        ready = self._trusted()
        if ready is None or ready.backlog or self._waiting() or not self._inspected(ready):
            ready = self._caught_up()
        ready = ready if self._host.takes_context else None
        told = Told() if ready is None else self._opening(ready)
        self._session.record(told.ids, owed_brief=ready is None)
        return told.text

    def began_before(self, moment: float) -> bool:
        """Whether the session has had no start since then, in epoch seconds."""
        return self._session.began_at < moment

    def on_prompt(self, prompt: str, payload: bytes) -> str:
        """The capture of this very prompt is left for the turn's end."""
        self._has_before_it = payload.__eq__
        is_owed = self._session.is_owed_brief
        return self._tell(prompt, is_owed) if is_owed or (prompt and self._settings.flag("prompt_recall")) else ""

    def at_tool_call(self) -> str:
        """The brief, for a host that took none earlier. The session's own captures are left for the turn's end."""
        self._has_before_it = lambda payload: Payload(parsed(payload), {}, 0).session == self._session_id
        return self._tell("", is_owed=True)

    def _tell(self, prompt: str, is_owed: bool) -> str:
        def tell(ready: Ready) -> Told:
            return self._opening(ready) if is_owed else self._reminder(ready, prompt)

        ready = self._trusted()
        told = None if ready is None else tell(ready)
        if told is None or (told.ids and self._waiting()):
            from carpeos_adapters.storage.lock import is_taken

            # A prompt never waits for another process, which may have been stopped.
            ready = None if is_taken(f"{self._folder.database}.lock") else self._caught_up()
            told = None if ready is None else tell(ready)
        if told and (told.ids or is_owed):
            self._session.record(told.ids)
        return told.text if told else ""

    def for_subagent(self) -> str:
        """The rules alone. Its parent is in mid-turn, so what waits in the spool is the parent's to pass on."""
        ready = self._trusted()
        ready = self._caught_up() if ready is None or not self._inspected(ready) else ready
        return "" if ready is None else self._brief(ready, with_request=False).text

    def lesson_for(self, text: str) -> str:
        """What fixed an error in the text before. It never waits for the store."""
        state: list[object] = [noted_head(self._folder.database), self._settings.folder_rules()]
        told = ReadyLessons(self._cache, self._keyring, self._address).reminder(text, state, self._session)
        self.is_behind |= told is None
        if told and told.ids:
            self._session.record(told.ids, owed_brief=self._session.is_owed_brief)
        return told.text if told else ""

    def is_current(self, head: str | None) -> bool:
        """Whether what was made ready at that head of the log still holds."""
        ready = self._trusted()
        return ready is not None and ready.holds_at(head, self._settings.folder_rules())

    def settle(self, *, is_current: bool) -> bool:
        """Catches up, unless what is ready is current and no capture waits. False if there was no time for it."""
        return (is_current and not self._waiting()) or self._caught_up() is not None

    def news(self) -> str:
        """One line for the person, once, about what was kept since they were last told."""
        ready = self._trusted()
        if ready is None or not ready.news:
            return ""
        name = cache_name(_ANNOUNCED, self._address, self._keyring)
        announced = (self._cache.load(name) or b"").decode().split()
        unheard = [an_id for an_id in ready.news if an_id not in announced]
        if not unheard:
            return ""
        self._cache.save(name, " ".join([*unheard, *announced][:_ANNOUNCED_KEPT]).encode())
        more = f", and {len(unheard) - 1} more (`carpeos list`)" if len(unheard) > 1 else ""
        return f"CarpeOS {ready.news[unheard[0]]}{more}. `carpeos undo` takes it back."

    def _opening(self, ready: Ready) -> Told:
        rules, is_wanted = self._brief(ready), self._settings.number("brief_characters") > 0
        handoff = ready.handoff_in(self._cwd, self._session_id, self._session.source) if is_wanted else ""
        return Told(with_handoff(rules.text, handoff), rules.ids)

    def _brief(self, ready: Ready, *, with_request: bool = True) -> Told:
        found, room = self._inspected(ready) or Inspected(), int(self._settings.number("brief_characters"))
        ready, checkout = ready.within(self._cwd), find_checkout(self._cwd)
        folder = checkout.folder_of(self._cwd) if checkout else None
        told = brief_of(marked(ready, found.marks), len(ready), room, with_request=with_request)
        return with_file_lines(told, found.lines_for(self._host, folder), folder, room)

    def _inspected(self, ready: Ready) -> Inspected | None:
        """None when a rule file, or a file that a memory depends on, has changed since."""
        if self._found is None or self._found.basis != ready.digest:
            self._found = Inspections(self._cache, self._keyring, self._address, ready).holding_in(self._cwd)
        return self._found

    def _reminder(self, ready: Ready, prompt: str) -> Told:
        from carpeos.app.context.reminder import relevant
        from carpeos_adapters.search.words import query_terms

        items = relevant(prompt, ready.within(self._cwd), self._session.knows, query_terms)
        found = self._inspected(ready) if items else None
        return reminder_of(marked(items, found.marks if found else {}))

    def _trusted(self) -> Ready | None:
        ready = load_ready(self._cache, self._keyring, self._address)
        return (
            ready
            if ready is not None and ready.holds_at(noted_head(self._folder.database), self._settings.folder_rules())
            else None
        )

    def _waiting(self) -> list[str]:
        """The captures that may reverse a rule, and that the session does not have before it."""
        tickets = tickets_in(self._folder.spool)
        return [ticket for ticket in tickets[-_MOST_OPENED:] if not self._is_own(ticket)] or tickets[:-_MOST_OPENED]

    def _is_own(self, ticket: str) -> bool:
        from carpeos_adapters.crypto.captures import unseal_capture

        if not (self._has_before_it and (sealed := read_or_none(os.path.join(self._folder.spool, ticket)))):
            return False
        try:
            return self._has_before_it(unseal_capture(sealed, self._keyring)[1])
        except Damaged:
            return False

    def _caught_up(self) -> Ready | None:
        """None when there was no time for it: no brief is better than one with a rule that was just reversed."""
        import threading

        waiting = set(self._waiting())
        prepared: list[Ready] = []
        worker = threading.Thread(target=self._prepare, args=(prepared,), daemon=True)
        worker.start()
        worker.join(max(0, self._deadline - time.monotonic()))
        ready = prepared[0] if prepared else None
        self.is_behind = worker.is_alive() or (ready is not None and ready.backlog > 0)
        if not waiting.isdisjoint(tickets_in(self._folder.spool)):
            return None
        # Another process may have made it ready meanwhile.
        return self._trusted() if ready is None else ready

    def _prepare(self, prepared: list[Ready]) -> None:
        try:
            from carpeos_adapters.home.briefs.prepare import inspect, prepare_here
            from carpeos_adapters.home.zone_storage import open_storage
            from carpeos_adapters.wiring import HOOK, Outlook, memory_on

            storage = open_storage(self._folder)
            memory = memory_on(storage, Outlook(trust_zone=self._folder.zone, cwd=self._cwd), HOOK)
            prepared.append(prepare_here(memory, storage, self._address))
            if not self._inspected(prepared[0]):
                inspect(memory, storage, self._address, prepared[0])
        except Exception as error:
            note_problem(self._folder.home, "recall-hook", error)
