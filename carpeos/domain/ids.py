"""Ids that every device works out alike, so that a hook, an import and a second machine name one thing."""

import hashlib
import unicodedata

from carpeos.domain.candidate import Span

HEX_DIGITS = 24
_KEY_DIGITS = 15


def derive_id(prefix: str, *parts: str) -> str:
    framed = b"".join(b"%d:%b" % (len(part), part) for part in map(str.encode, (prefix, *parts)))
    return f"{prefix}_{hashlib.sha256(framed).hexdigest()[:HEX_DIGITS]}"


def key_of(an_id: str | None) -> int:
    """An id's leading digits as a 64-bit number, for a table of many. Any other text is hashed, and none is 0."""
    try:
        return int(an_id.partition("_")[2][:_KEY_DIGITS], 16) if an_id else 0
    except ValueError:
        return key_of(derive_id("odd", ascii(an_id)))


def keys_starting(digits: str) -> range:
    """The keys of the ids whose digits start so. Longer starts share a key, so the caller checks the rest."""
    low, high = (int(digits[:_KEY_DIGITS].ljust(_KEY_DIGITS, pad), 16) for pad in "0f")
    return range(low, high + 1)


def normalise(text: str) -> str:
    """A hook and a transcript may disagree on line ends, outer space and how accents are composed."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def normalised_span(text: str, span: Span) -> Span:
    """Where those words lie in the normalised text."""
    end = len(normalise(text[: span.end]))
    return Span(max(0, end - len(normalise(span.of(text)))), end)


def session_key(provider: str, session_id: str) -> str:
    return derive_id("ses", provider, session_id)


def evidence_id(session: str, speaker: str, text: str) -> str:
    return derive_id("evd", session, speaker, normalise(text))


def sighting_id(evidence: str, occasion: str) -> str:
    return derive_id("sgt", evidence, occasion)


def origin_key(origin_id: str, speaker: str, text: str) -> str:
    return derive_id("org", origin_id, speaker, normalise(text))


def observation_id(evidence: str, span: Span) -> str:
    return derive_id("obs", evidence, str(span.start), str(span.end))
