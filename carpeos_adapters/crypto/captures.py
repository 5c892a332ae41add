"""Opens what the capture hook has sealed. The recall hook does so too, so this is light."""

from carpeos import quick_json
from carpeos.errors import Damaged
from carpeos_adapters.crypto.keys import Keyring
from carpeos_adapters.crypto.primitives import open_box

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def unseal_capture(sealed: bytes, keyring: Keyring) -> "tuple[dict[str, Any], bytes]":
    try:
        envelope, _, payload = (open_box(sealed, *keyring.spool_keys) or b"").partition(b"\n")
        return quick_json.loads(envelope), payload
    except ValueError as error:
        raise Damaged("A capture is damaged, or was sealed for another key.") from error
