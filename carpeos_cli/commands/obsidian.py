"""`carpeos obsidian`."""

from carpeos_cli.export_commands import export_group

command = export_group("obsidian", "Write memory as an Obsidian vault.")
