"""An invite: a zone's key and its remote, as one word that a person can copy."""

import hashlib
import json
import re
from base64 import urlsafe_b64decode, urlsafe_b64encode
from contextlib import suppress

import attrs

from carpeos.errors import InvalidInput, UpgradeNeeded
from carpeos_adapters.crypto.keys import KEY_BYTES
from carpeos_adapters.home.layout import checked_zone
from carpeos_adapters.home.sync.link import Link

_PREFIX = "carpeos1-"
_WORD = re.compile(r"carpeos(\d+)-[A-Za-z0-9_-]+")
_CHECK_BYTES = 6


@attrs.frozen
class Invite:
    key: bytes = attrs.field(repr=False)
    link: Link

    def encode(self) -> str:
        return _word_for(self.key + json.dumps(self.link.to_json(), separators=(",", ":")).encode())

    @classmethod
    def decode(cls, text: str) -> "Invite":
        """Finds it among other text, and also when a mail or a terminal has broken it into lines."""
        found = [*_WORD.finditer(text), *_WORD.finditer("".join(text.split()))]
        for word in (each[0] for each in found):
            with suppress(ValueError, LookupError, TypeError):
                content = urlsafe_b64decode(word.removeprefix(_PREFIX) + "==")[:-_CHECK_BYTES]
                if _word_for(content) == word:
                    link = Link.from_json(json.loads(content[KEY_BYTES:]))
                    checked_zone(link.zone)
                    return cls(content[:KEY_BYTES], link)
        if not found:
            raise InvalidInput(f"That is not an invite: one starts with {_PREFIX}. `carpeos sync invite` prints it.")
        if found[0][1] != "1":
            raise UpgradeNeeded("That invite was made by a later release. Upgrade CarpeOS.")
        raise InvalidInput("The invite is cut short or mistyped. Copy all of it again; nothing was changed.")


def _word_for(content: bytes) -> str:
    check = hashlib.sha256(content).digest()[:_CHECK_BYTES]
    return _PREFIX + urlsafe_b64encode(content + check).decode().rstrip("=")
