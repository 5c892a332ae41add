"""Imports litellm, which takes seconds, without the calls and file reads that it otherwise makes by itself."""

import os
from types import ModuleType

# Unset, litellm fetches a price list and loads the `.env` of the working directory.
_QUIET = {"LITELLM_LOCAL_MODEL_COST_MAP": "True", "LITELLM_OFFLINE_MODE": "true", "LITELLM_MODE": "PRODUCTION"}


def import_litellm() -> ModuleType:
    os.environ.update(_QUIET)
    import litellm

    # It would print hints on stdout, which the MCP server keeps for the protocol.
    litellm.suppress_debug_info = True
    return litellm
