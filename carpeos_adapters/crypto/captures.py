"""Opens what the capture hook has sealed. The recall hook does so too, so this is light."""

import json

from nacl.bindings import crypto_box_seal_open
from nacl.exceptions import CryptoError

from carpeos.errors import Damaged
from carpeos_adapters.crypto.keys import Keyring

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def unseal_capture(sealed: bytes, keyring: Keyring) -> "tuple[dict[str, Any], bytes]":
    try:
        envelope, _, payload = crypto_box_seal_open(sealed, *keyring.spool_keys).partition(b"\n")
        return json.loads(envelope), payload
    except (CryptoError, ValueError) as error:
        raise Damaged("A capture is damaged, or was sealed for another key.") from error
