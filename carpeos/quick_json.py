"""JSON for the hooks. Importing `json` imports `re`, which takes most of the time that Python takes to start.

These call the C module that `json` wraps. What that does not take as it is goes to `json`, whose errors they raise.
"""

import _json
from types import SimpleNamespace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_DECODER = {"object_hook": None, "array_hook": None, "parse_float": float, "parse_int": int, "parse_constant": float}
_WHITESPACE = " \t\n\r"


def loads(
    data: str | bytes, *, strict: bool = True, object_pairs_hook: "Callable[[list[Any]], object] | None" = None
) -> "Any":
    try:
        text = (data if isinstance(data, str) else data.decode()).strip(_WHITESPACE)
        decoder = SimpleNamespace(strict=strict, object_pairs_hook=object_pairs_hook, **_DECODER)
        value, end = _json.make_scanner(decoder)(text, 0)  # type: ignore[arg-type]
        if end == len(text):
            return value
    except Exception:  # Its errors differ from release to release.
        pass
    import json

    return json.loads(data, strict=strict, object_pairs_hook=object_pairs_hook)


def dumps(value: object) -> str:
    try:
        encoder = _json.make_encoder({}, _refuse, _json.encode_basestring_ascii, None, ": ", ", ", False, False, True)
        return "".join(encoder(value, 0))
    except Exception:
        import json

        return json.dumps(value)


def _refuse(_: object) -> object:
    raise TypeError
