"""A first look at promising prompts, without the store. Most change no rule, and may then wait like routine ones."""

import os
from collections.abc import Iterator
from datetime import datetime

from carpeos.domain.candidate import Exchange
from carpeos.domain.policies import gate
from carpeos.domain.policies.requests import takes_back_the_last
from carpeos.domain.policies.rule_sets import DEFAULT_RULES
from carpeos.ports import Extractor
from carpeos_adapters.crypto.captures import unseal_capture
from carpeos_adapters.crypto.keys import Keyring, read_keyring
from carpeos_adapters.home import deferral
from carpeos_adapters.home.layout import ZoneFolder
from carpeos_adapters.home.spool import place_in
from carpeos_adapters.home.spool_writer import tickets_in
from carpeos_adapters.hosts.payload import REPLY, Payload
from carpeos_adapters.models.encoder.extractor import load_encoder
from carpeos_adapters.storage.cache import SealedCache
from carpeos_adapters.storage.files import read_or_none
from carpeos_adapters.storage.regex_cache import regexes_kept_in
from carpeos_adapters.transcripts.fields import parsed
from carpeos_adapters.transcripts.speech import words_of


def defer_if_fruitless(folder: ZoneFolder) -> bool:
    """Whether all that waits may go on waiting. In any doubt it may not: the full catch-up names what is wrong."""
    tickets = tickets_in(folder.spool)
    promising = [ticket for ticket in tickets if not deferral.is_routine(ticket)]
    if not promising or not all(map(deferral.is_promising, promising)):
        return False
    try:
        keyring = read_keyring(folder)
        extractors = [*filter(None, (DEFAULT_RULES, load_encoder()))]
        with regexes_kept_in(SealedCache(folder.cache, keyring.cache_key)):
            if any(_may_change_the_rules(each, extractors) for each in _exchanges(folder, keyring, tickets)):
                return False
        deferral.make_routine(folder, promising)
    except Exception:
        return False
    return True


def _exchanges(folder: ZoneFolder, keyring: Keyring, tickets: list[str]) -> Iterator[Exchange]:
    """The promising prompts, each with the reply before it if that waits too."""
    replies: dict[str, str] = {}
    for ticket in tickets:
        envelope, sent = unseal_capture(read_or_none(os.path.join(folder.spool, ticket)) or b"", keyring)
        payload = Payload(parsed(sent), {}, envelope["received_at"])
        if deferral.is_promising(ticket):
            said_at = datetime.fromtimestamp(payload.received_at).astimezone()
            words = words_of("human", [payload.prompt])
            yield Exchange(words, replies.get(payload.session), said_at, place_in(envelope))
        replies[payload.session] = "\n".join(payload.texts(*REPLY))


def _may_change_the_rules(exchange: Exchange, extractors: list[Extractor]) -> bool:
    # Without the reply, nobody can tell what the words approve.
    if not exchange.previous or takes_back_the_last(exchange):
        return True
    findings = (gate.judge(exchange, extractor.extract([exchange])[0] or ()) for extractor in extractors)
    return any(each.verdict == "promote" or each.revokes for found in findings for each in found)
