"""`logs.json`, in which the terminal interfaces of Gemini CLI and Qwen Code list what was typed in a project.

Their hooks get a prompt after files and commands are expanded, and alike whether a person or a script gave it.
"""

import os

from carpeos_adapters.transcripts.fields import parsed_file, seconds_of

_JUST_BEFORE_SECONDS = 60


class PromptLog:
    def __init__(self, folder: str) -> None:
        path = os.path.join(folder, "logs.json")
        log = parsed_file(path) if os.path.exists(path) else []
        self._is_being_rewritten = not isinstance(log, list)
        self._entries = [
            (seconds_of(each.get("timestamp")), each.get("sessionId"), str(each.get("message")).strip())
            for each in (log if isinstance(log, list) else ())
            if isinstance(each, dict)
        ]

    def knows(self, session: str) -> bool:
        return any(each == session for _, each, _ in self._entries)

    def typed(self, session: str, prompt: str, at: float) -> str | None:
        """The command that the prompt was expanded from. Empty for any other typed prompt. None if nobody typed it."""
        if self._is_being_rewritten:
            return ""
        prompt = prompt.strip()
        # After `/clear` or a resume the log may go on under an earlier id of the session.
        typed = [
            text
            for time, own, text in self._entries
            if time < at + 1
            and (own == session or (at - time < _JUST_BEFORE_SECONDS and text and prompt.startswith(text)))
        ]
        if not typed:
            return None
        if prompt in typed or prompt.startswith(typed[-1]):
            return ""
        if typed[-1].startswith("/"):
            return typed[-1]
        # A script may resume a typed session.
        return "" if opening_of(typed[-1]) in prompt else None


def opening_of(typed: str) -> str:
    """What is typed is rewritten only from its first file or placeholder on."""
    return typed.partition("@")[0].partition("[")[0].partition("<")[0].strip()


def is_a_command(typed: str, prompt: str) -> bool:
    """Whether the host put a command's template in the place of what was typed."""
    return typed.startswith("/") and not prompt.lstrip().startswith(typed.split()[0])
