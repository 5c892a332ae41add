"""`carpeos okf`."""

from carpeos_cli.export_commands import export_group

command = export_group("okf", "Write memory as an Open Knowledge Format bundle.")
