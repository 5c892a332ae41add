"""Hosts that load a JavaScript file where others run command hooks.

Setup writes one file: `hooks.js`, and then the host's own `carpeos.js`. That script turns the host's events into
payloads like Claude Code's. It also leaves a note beside each prompt in the host's history, which says whose the prompt
was, since neither host records that. A note has an `id`, a `session` and a `mark`, and none of the words.
"""
# ruff: noqa: RUF012 (`Host` declares its mappings read-only)

from __future__ import annotations

from carpeos_adapters.hosts.host import Host

TYPE_CHECKING = False
if TYPE_CHECKING:
    from carpeos.domain.turn import Mark, Turn
    from carpeos_adapters.hosts.payload import Payload
    from carpeos_adapters.transcripts.fields import Fields


class ExtensionHost(Host):
    events = {**Host.events, "PreCompact": "close", "SessionEnd": "close"}

    def sent(self, payload: Payload) -> bool:
        return payload.label("host") == self.name

    def mark_of(self, payload: Payload) -> Mark | None:
        return mark_in(payload)

    def prompts(self, payload: Payload, turns: list[Turn]) -> list[Turn]:
        """The words after a command are the person's, though its template is not."""
        import attrs

        arguments = payload.text("arguments").strip()
        if not (arguments and turns and turns[0].mark == "template"):
            return turns
        return [*turns, attrs.evolve(turns[0], text=arguments, mark=None, message=turns[0].text)]


def mark_in(note: Fields) -> Mark | None:
    """A mark that a later version wrote still says that the person did not type the prompt."""
    marks: dict[str, Mark | None] = {"": None, "script": "script", "template": "template"}
    return marks.get(note.kind("mark"), "host")
