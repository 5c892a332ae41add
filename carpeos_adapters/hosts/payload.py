"""What a host sent to a hook. Light enough for the hooks to import."""

import os
from collections.abc import Mapping

from carpeos_adapters.transcripts.fields import Fields

PROMPT = ("prompt", "user_prompt", "input-messages")
REPLY = ("last_assistant_message", "prompt_response")
EITHER = ("text", "message")


class Payload(Fields):
    """With the hook's environment, and the time at which it ran in epoch seconds."""

    def __init__(self, value: object, environment: Mapping[str, str], received_at: float) -> None:
        super().__init__(value)
        self.environment, self.received_at = environment, received_at
        self.event = self.kind("hook_event_name", "type", "event", "event_name")
        self.session = self.label("session_id", "thread_id", "conversation_id") or ""
        self.turn_id = self.label("prompt_id", "turn_id", "generation_id")
        self.transcript = os.path.expanduser(self.label("transcript_path") or "")

    @property
    def folder(self) -> str | None:
        roots = Fields({"first": next(iter(self.texts("workspace_roots")), None)})
        folder = self.label("cwd", "workspace_root") or roots.label("first")
        # On Windows, Cursor gives the path of a URL: /c:/code/shop.
        return folder[1:] if folder and folder[0] == "/" and folder[2:4] == ":/" else folder

    @property
    def prompt(self) -> str:
        """The latest, where a host lists the session's earlier prompts too."""
        return "".join(self.texts(*PROMPT)[-1:])
