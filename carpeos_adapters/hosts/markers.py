"""The environment variables that tell which host ran a hook. The capture hook imports this, so it imports nothing."""

GROK_VARIABLE = "GROK_HOOK_EVENT"
CURSOR_VARIABLE = "CURSOR_VERSION"

HOST_VARIABLES = (GROK_VARIABLE, CURSOR_VARIABLE)
