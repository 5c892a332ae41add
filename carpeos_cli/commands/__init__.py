"""One file per command or group. A command parses, makes one call and prints."""
