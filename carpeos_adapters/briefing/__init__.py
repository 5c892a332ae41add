"""What agents are told without asking: the brief at session start, and reminders on a prompt.

The recall hook imports from here, so only `preparing` may load the store.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos_adapters.wiring import OpenZone


def session_brief(opened: "OpenZone", project: str | None = None) -> str:
    """Exactly what the next session in a project will be told; empty when that is nothing.

    `project` is a name or a path, by default the one that the zone was opened on.
    """
    from carpeos_adapters.briefing.preparing import preview

    return preview(opened, project)


def refresh_briefs(opened: "OpenZone") -> None:
    """Make every project's brief ready, so that the next session starts without opening the store."""
    from carpeos_adapters.briefing.preparing import prepare_all

    prepare_all(opened)
