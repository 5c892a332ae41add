"""Answers a hook from the ready brief, and opens the store only when that will not do."""

import os
import time
from collections.abc import Callable

from carpeos.app.context.brief import Told, brief_of, reminder_of, short_id
from carpeos.app.context.file_lines import marked, with_file_lines
from carpeos.app.context.handoff import with_handoff
from carpeos.errors import Damaged
from carpeos_adapters.crypto.keys import open_keyring
from carpeos_adapters.git import find_checkout
from carpeos_adapters.home import deferral, open_turns
from carpeos_adapters.home.briefs.inspected import Inspected, Inspections
from carpeos_adapters.home.briefs.lessons import ReadyLessons
from carpeos_adapters.home.briefs.ready import Ready, address_of, cache_name, load_carried, load_ready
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
        if ready is None or ready.backlog or self._is_owed_a_read() or not self._inspected(ready):
            ready = self._caught_up()
        ready = ready if self._host.takes_context else None
        told = Told() if ready is None else self._opening(ready)
        self._session.record(told.ids, owed_brief=ready is None or deferral.has_deferred(self._folder))
        return told.text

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
            return self._rest_of_opening(ready) if is_owed else self._reminder(ready, prompt)

        ready = self._trusted()
        told = None if ready is None else tell(ready)
        is_partial = is_owed and deferral.has_deferred(self._folder)
        if told is None or is_partial or (told.ids and (self._waiting() if is_owed else self._may_be_reversed(told))):
            from carpeos_adapters.storage.lock import is_taken

            # A prompt never waits for another process, which may have been stopped.
            ready = None if is_taken(f"{self._folder.database}.lock") else self._caught_up()
            told = None if ready is None else tell(ready)
        if told and (told.ids or is_owed):
            self._session.record(told.ids, owed_brief=is_partial and deferral.has_deferred(self._folder))
        return told.text if told else ""

    def for_subagent(self) -> str:
        """The rules alone. The turn under way is its parent's to pass on, but a deferred one may reverse a rule."""
        ready = self._trusted()
        if ready is None or deferral.has_deferred(self._folder) or not self._inspected(ready):
            ready = self._caught_up()
        return "" if ready is None else self._brief(ready, with_request=False).text

    def lesson_for(self, text: str) -> str:
        """What fixed an error in the text before. It never waits for the store."""
        lessons = ReadyLessons(self._cache, self._keyring, self._address)
        told = lessons.reminder(text, self._heads(), self._settings.folder_rules(), self._session)
        self.is_behind |= told is None
        if told and told.ids:
            self._session.record(told.ids, owed_brief=self._session.is_owed_brief)
        return told.text if told else ""

    def is_current(self, head: str | None) -> bool:
        """Whether what was made ready at that head of the log still holds."""
        ready = self._trusted()
        return ready is not None and ready.head == head

    def settle(self, *, is_current: bool) -> bool:
        """Catches up, unless what is ready is current and no capture waits. False if there was no time for it."""
        return (is_current and not self._is_owed_a_read()) or self._caught_up() is not None

    def news(self) -> str:
        """One line for the person, once, about what was kept or ended since they were last told."""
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
        command = "undo" if unheard[0] == ready.newest else f"memory retract {short_id(unheard[0])}"
        return f"CarpeOS {ready.news[unheard[0]]}{more}. `carpeos {command}` takes it back."

    def _opening(self, ready: Ready) -> Told:
        rules, is_wanted = self._brief(ready), self._settings.number("brief_characters") > 0
        handoff = ready.handoff_in(self._cwd, self._session_id, self._session.source) if is_wanted else ""
        return Told(with_handoff(rules.text, handoff), rules.ids)

    def _rest_of_opening(self, ready: Ready) -> Told:
        """All of it, or what it has gained since a start at which the encoder missed the deadline."""
        whole = self._opening(ready)
        if not self._session.was_told_any(whole.ids):
            return whole
        rest = [item for item in ready if item.id in whole.ids and not self._session.knows(item)]
        return brief_of(rest, len(rest), int(self._settings.number("brief_characters")), with_request=False)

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
        from carpeos_adapters.home.briefs.terms import ReadyTerms

        terms = ReadyTerms(self._cache, self._keyring, self._address)
        items = relevant(prompt, ready.within(self._cwd), self._session.knows, terms.of)
        found = self._inspected(ready) if items else None
        return reminder_of(marked(items, found.marks if found else {}))

    def _trusted(self) -> Ready | None:
        ready = load_ready(self._cache, self._keyring, self._address)
        return ready if ready is not None and ready.holds_at(self._heads(), self._settings.folder_rules()) else None

    def _heads(self) -> list[str | None]:
        """What was made ready at one of these holds now."""
        head, (carried_to, made_at) = noted_head(self._folder.database), load_carried(self._cache)
        return [head, made_at.get(self._address)] if head == carried_to else [head]

    def _is_owed_a_read(self) -> bool:
        return bool(self._waiting()) or deferral.has_deferred(self._folder)

    def _may_be_reversed(self, reminder: Told) -> bool:
        """By a capture that waits. A routine one counts only if its prompt is about the same thing."""
        from carpeos.app.context.reminder import relevant
        from carpeos_adapters.search.words import query_terms

        if self._waiting(with_routine=False):
            return True
        items = [item for item in self._trusted() or () if item.id in reminder.ids]
        routine = filter(deferral.is_routine, tickets_in(self._folder.spool))
        payloads = (each for each in map(self._payload_of, routine) if not self._is_own(each))
        prompts = filter(None, (Payload(parsed(each), {}, 0).prompt for each in payloads))
        return any(relevant(prompt, items, lambda _: False, query_terms) for prompt in prompts)

    def _waiting(self, *, with_routine: bool = True) -> list[str]:
        """The captures that may reverse a rule, and that the session does not have before it."""
        tickets = [each for each in tickets_in(self._folder.spool) if with_routine or not deferral.is_routine(each)]
        if self._has_before_it is None:
            return tickets
        latest, earlier = tickets[-_MOST_OPENED:], tickets[:-_MOST_OPENED]
        return [ticket for ticket in latest if not self._is_own(self._payload_of(ticket))] or earlier

    def _is_own(self, payload: bytes) -> bool:
        return bool(payload and self._has_before_it and self._has_before_it(payload))

    def _payload_of(self, ticket: str) -> bytes:
        """Empty for a capture that is gone or damaged."""
        from carpeos_adapters.crypto.captures import unseal_capture

        try:
            return unseal_capture(read_or_none(os.path.join(self._folder.spool, ticket)) or b"", self._keyring)[1]
        except Damaged:
            return b""

    def _caught_up(self) -> Ready | None:
        """None when there was no time for it: no brief is better than one with a rule that was just reversed."""
        import threading

        waiting, has_deferred = set(self._waiting()), deferral.has_deferred(self._folder)
        prepared: list[Ready] = []
        worker = threading.Thread(target=self._prepare, args=(prepared, has_deferred), daemon=True)
        worker.start()
        worker.join(max(0, self._deadline - time.monotonic()))
        ready = prepared[-1] if prepared else None
        self.is_behind = has_deferred or worker.is_alive() or (ready is not None and ready.backlog > 0)
        if not waiting.isdisjoint(tickets_in(self._folder.spool)):
            return None
        # Another process may have made it ready meanwhile.
        return self._trusted() if ready is None else ready

    def _prepare(self, prepared: list[Ready], has_deferred: bool) -> None:
        try:
            from carpeos_adapters.home.briefs.prepare import inspect, prepare_here
            from carpeos_adapters.home.zone_storage import open_storage
            from carpeos_adapters.storage.regex_cache import regexes_kept_in
            from carpeos_adapters.wiring import HOOK, Outlook, memory_on

            storage = open_storage(self._folder)
            memory = memory_on(storage, Outlook(trust_zone=self._folder.zone, cwd=self._cwd), HOOK)

            def make_ready() -> None:
                prepared.append(prepare_here(memory, storage, self._address))
                if not self._inspected(prepared[-1]):
                    inspect(memory, storage, self._address, prepared[-1])

            with regexes_kept_in(storage.cache):
                # By the rules first, so that there is a brief even if the encoder misses the deadline.
                make_ready()
                if has_deferred:
                    with deferral.TakeOver(self._folder):
                        memory.form(limit=deferral.MOST_CAPTURES)
                        make_ready()
        except Exception as error:
            note_problem(self._folder.home, "recall-hook", error)
