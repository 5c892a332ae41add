"""Imports litellm, which takes seconds, without the calls and file reads that it otherwise makes by itself."""

import os
from importlib.util import find_spec
from types import ModuleType

from carpeos.errors import ModelUnavailable

# Unset, litellm fetches a price list and loads the `.env` of the working directory.
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}


def import_litellm() -> ModuleType:
    if find_spec("litellm") is None:
        raise ModelUnavailable("litellm has no release for this Python. Install CarpeOS on Python 3.11 to 3.14.")
    os.environ.update(_QUIET)
    import litellm

    # It would print hints on stdout, which the MCP server keeps for the protocol.
    litellm.suppress_debug_info = True
    return litellm
