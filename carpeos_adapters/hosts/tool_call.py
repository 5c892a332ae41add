"""A tool call as a hook sees it, in the same terms for every host. Read on every call, so it is light."""

import os

from carpeos_adapters.hosts.payload import Payload
from carpeos_adapters.transcripts.fields import Fields

_SHELLS = ("bash", "shell", "execcommand", "runshellcommand", "runterminalcommand")
_EDITORS = ("edit", "multiedit", "write", "notebookedit", "replace", "writefile")
_READERS = ("read", "readfile", "grep")
_PATCH = "*** Begin Patch"
PATCH_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


class ToolCall:
    """Before the call has run, `output` is empty and `failed` is false."""

    def __init__(self, payload: Payload) -> None:
        self._payload = payload
        self._input = payload.child("tool_input")
        self._tool = payload.kind("tool_name")
        self.folder = os.path.join(payload.folder or os.getcwd(), *self._input.texts("workdir", "dir_path")[:1])
        """Where it runs."""

    @property
    def command(self) -> str:
        """Empty unless the tool is a shell."""
        return " ".join(self._input.texts("command", "cmd")) if self._tool in _SHELLS else ""

    @property
    def paths(self) -> list[str]:
        """The files that an editing tool or a patch changes, as absolute paths."""
        named = self._input.texts("file_path", "notebook_path") if self._tool in _EDITORS else []
        named += [line.partition(":")[2].strip() for line in self._patch if line.startswith(PATCH_HEADINGS)]
        return [self._absolute(path) for path in named if path]

    @property
    def files(self) -> list[tuple[str, str]]:
        """Each file that a tool other than the shell would `read`, `write` or `delete`."""
        if self._tool in _READERS:
            return [("read", path) for path in self._input.texts("file_path", "path")]
        gone = [line.partition(":")[2].strip() for line in self._patch if line.startswith("*** Delete File:")]
        deleted = [*map(self._absolute, gone)]
        return [("delete" if path in deleted else "write", path) for path in self.paths]

    @property
    def _patch(self) -> list[str]:
        patch = "\n".join(self._input.texts("command", "input", "patch") or self._payload.texts("tool_input"))
        # Codex also takes a patch as the here-document of a shell command.
        is_patch = _PATCH in patch and (self._tool == "applypatch" or "apply_patch" in self.command)
        return [line.strip() for line in patch.splitlines()] if is_patch else []

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))

    @property
    def output(self) -> str:
        response = self._payload.get("tool_response")
        if not isinstance(response, dict):
            return "\n".join(self._payload.texts("error", "tool_response"))
        parts = Fields(response)
        return "\n".join(text for name in ("stdout", "stderr", "llm_content") for text in parts.texts(name))

    @property
    def failed(self) -> bool:
        """Whether the host says so. Codex never does, and a pipe hides a failure from every host."""
        if self._payload.event == "posttoolusefailure":
            return not self._payload.flag("is_interrupt")
        return self._payload.event == "aftertool" and "\nExit Code: " in self.output
