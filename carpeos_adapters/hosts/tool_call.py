"""A tool call as a hook sees it, in the same terms for every host. Read on every call, so it is light."""

import os

from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.payload import Payload

_PATCH = "*** Begin Patch"
PATCH_HEADINGS = ("*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:")


class ToolCall:
    def __init__(self, host: Host, payload: Payload) -> None:
        self._payload = payload
        self._input = payload.child("tool_input")
        self._tool = host.tool_of(payload)
        self._named = self._input.texts(*host.path_arguments)
        self.folder = os.path.join(payload.folder or os.getcwd(), *self._input.texts(*host.folder_arguments)[:1])
        """Where it runs."""
        self.is_powershell = payload.kind("tool_name") == "powershell" or (os.name == "nt" and not host.has_git_bash)
        self.uses_memory = host.is_memory_tool(payload)

    @property
    def command(self) -> str:
        """Empty unless the tool is a shell."""
        return " ".join(self._input.texts("command", "cmd")) if self._tool == "shell" else ""

    @property
    def paths(self) -> list[str]:
        """The files that an editing tool or a patch changes, as absolute paths."""
        named = [*self._named] if self._tool == "edit" else []
        named += files_in_patch(self._patch)
        return [self._absolute(path) for path in named if path]

    @property
    def files(self) -> list[tuple[str, str]]:
        """Each file that a tool other than the shell would `read`, `write` or `delete`."""
        if self._tool == "read":
            return [("read", path) for path in self._named]
        deleted = [*map(self._absolute, files_in_patch(self._patch, ("*** Delete File:",)))]
        return [("delete" if path in deleted else "write", path) for path in self.paths]

    @property
    def _patch(self) -> str:
        given = self._input.texts("command", "input", "patch", "patch_text")
        patch = "\n".join(given or self._payload.texts("tool_input"))
        # A patch may also be the here-document of a shell command.
        is_patch = _PATCH in patch and (self._tool == "patch" or "apply_patch" in self.command)
        return patch if is_patch else ""

    def _absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self.folder, os.path.expanduser(path)))


def files_in_patch(patch: str, headings: tuple[str, ...] = PATCH_HEADINGS) -> list[str]:
    """Those that a patch for `apply_patch` names."""
    return [line.partition(":")[2].strip() for line in patch.splitlines() if line.lstrip().startswith(headings)]
