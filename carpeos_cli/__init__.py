"""The `carpeos` command."""
