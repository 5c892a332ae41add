"""The CarpeOS folder on one device: its settings, its zones and their upkeep."""
