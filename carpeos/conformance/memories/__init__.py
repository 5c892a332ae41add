"""The properties of a `Memory`, whatever its adapters."""
