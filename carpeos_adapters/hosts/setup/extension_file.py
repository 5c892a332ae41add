"""Our file in a host that loads JavaScript. It is known by its first line, and its second says how to run the hooks."""

import json
from importlib.resources import files

from carpeos.errors import InvalidInput
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.setup.changes import Change
from carpeos_adapters.hosts.setup.entries import Handler
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.storage.files import read_or_none, unavailable
from carpeos_adapters.transcripts.fields import Fields, parsed

_OPENING = "// Written by `carpeos setup`, which replaces it at an upgrade. `carpeos setup uninstall` removes it.\n"
_BEFORE_SETUP = "const SETUP = "


class ExtensionFile:
    """Raises a CarpeOSError, naming the file, if it cannot be read."""

    def __init__(self, host: Host) -> None:
        self._host, self._path = host, host.hooks_file
        try:
            content = read_or_none(str(self._path))
        except OSError as error:
            raise unavailable("read", str(self._path), error) from error
        self._exists = content is not None or self._path.is_symlink()
        self._text = (content or b"").decode("utf-8-sig", "replace").replace("\r\n", "\n")
        self._is_ours = self._text.startswith(_OPENING.partition(",")[0])
        setup = Fields(parsed(self._text.partition(_BEFORE_SETUP)[2].partition(";\n")[0]) if self._is_ours else None)
        self._program, self._arguments = setup.text("program"), setup.texts("arguments")

    @property
    def handlers(self) -> list[Handler]:
        """What it runs, in the terms of a host with command hooks."""
        return [
            Handler(event, (0, 0), [self._program, hook, *self._arguments])
            for event, hooks in self._host.hooks.items()
            for hook in hooks
            if self._program
        ]

    @property
    def is_outdated(self) -> bool:
        return self._is_ours and self._text != self._written_for(self._program, self._arguments)

    def installing(self, launcher: Launcher) -> Change | None:
        if self._exists and not self._is_ours:
            raise InvalidInput(f"{self._path} was not written by CarpeOS. It was left alone; rename it and try again.")
        text = self._written_for(str(launcher.program), launcher.hook_arguments(self._host.name))
        return None if text == self._text else self._change(text.encode())

    def uninstalling(self) -> Change | None:
        return self._change(None) if self._is_ours else None

    def _change(self, content: bytes | None) -> Change:
        return Change(path=self._path, purpose=f"{self._host.title} hooks", content=content)

    def _written_for(self, program: str, arguments: list[str]) -> str:
        host = self._host
        setup = {
            "host": host.name,
            "program": program,
            "arguments": arguments,
            "seconds": host.timeout,
            "tools": host.tools,
        }
        scripts = (files("carpeos_adapters.hosts") / each for each in ("extension/hooks.js", f"{host.name}/carpeos.js"))
        return "\n".join(
            [_OPENING + f"{_BEFORE_SETUP}{json.dumps(setup)};\n", *(each.read_text("utf-8") for each in scripts)]
        )
