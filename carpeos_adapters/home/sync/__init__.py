"""Sync on the default adapters: a zone's link to its remote, invites, and runs that do not overlap."""
