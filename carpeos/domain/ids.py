"""Ids that every device works out alike, so that a hook, an import and a second machine name one thing."""

import hashlib
import unicodedata

from carpeos.domain.candidate import Span

HEX_DIGITS = 24


def derive_id(prefix: str, *parts: str) -> str:
    framed = b"".join(b"%d:%b" % (len(part), part) for part in map(str.encode, (prefix, *parts)))
    return f"{prefix}_{hashlib.sha256(framed).hexdigest()[:HEX_DIGITS]}"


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
