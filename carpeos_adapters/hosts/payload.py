"""What a host sent to a hook. Light enough for the hooks to import."""

import os
from _collections_abc import Mapping

from carpeos_adapters.transcripts.fields import Fields, label_of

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
        return next(iter(self.folders), None)

    @property
    def folders(self) -> list[str]:
        """An editor's window may have several. The first is the project."""
        roots = map(label_of, self.texts("workspace_roots"))
        folders = filter(None, (self.label("cwd", "workspace_root"), *roots))
        # On Windows, Cursor gives the path of a URL: /c:/code/shop.
        return [each[1:] if each[0] == "/" and each[2:4] == ":/" else each for each in folders]

    @property
    def prompt(self) -> str:
        """The latest, where a host lists the session's earlier prompts too."""
        return "".join(self.texts(*PROMPT)[-1:])
