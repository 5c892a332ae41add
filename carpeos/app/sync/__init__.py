"""Sharing a zone's log through storage that can read none of it. `spec/sync.md` states the protocol."""

from carpeos.app.sync.journal import Device, Problem
from carpeos.app.sync.replica import Replica, SyncStatus
from carpeos.app.sync.run import Bounds, SyncResult

__all__ = ["Bounds", "Device", "Problem", "Replica", "SyncResult", "SyncStatus"]
