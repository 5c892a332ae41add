"""Works out which files an install or an uninstall would change. Nothing is written before `Plan.apply`."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, Literal

import attrs

from carpeos.errors import CarpeOSError
from carpeos_adapters.hosts.extension import ExtensionHost
from carpeos_adapters.hosts.host import Host
from carpeos_adapters.hosts.setup import entries
from carpeos_adapters.hosts.setup.changes import Change, backup_of
from carpeos_adapters.hosts.setup.documents import Document, Edit, Table
from carpeos_adapters.hosts.setup.extension_file import ExtensionFile
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.storage.files import read_or_none

# What an install may have added around our entries.
_FRAME: dict[str, tuple[object, ...]] = {
    "hooks": (None, {}),
    "mcpServers": (None, {}),
    "mcp": (None, {}),
    "$schema": ("https://opencode.ai/config.json",),  # OpenCode adds it to any file that it reads.
    "mcp_servers": ({},),
    "permissions": ({}, {"allow": []}),
    "version": (1,),
}
_Wish = tuple[Host, Literal["hooks", "MCP", "permissions"], Edit]


@attrs.define
class Plan:
    changes: list[Change] = attrs.Factory(list)
    unchanged: list[tuple[Path, str]] = attrs.Factory(list)
    problems: list[str] = attrs.Factory(list)
    """Each names a file that is left alone. The other files are changed all the same."""

    def apply(self) -> None:
        """Afterwards `changes` holds those that were made."""
        planned, self.changes = self.changes, []
        for change in planned:
            try:
                change.apply()
                self.changes.append(change)
            except CarpeOSError as error:
                self.problems.append(str(error))


def plan_install(
    launcher: Launcher,
    hooks: Sequence[Host],
    mcp: Sequence[Host],
    *,
    replace_original: bool = False,
    allow_tools: bool = False,
) -> Plan:
    def add_hooks(host: Host, data: Table) -> None:
        if replace_original:
            entries.remove_hooks(data, lambda handler: handler.is_originals)
        entries.add_hooks(data, host, launcher)

    wishes: list[_Wish] = [(host, "hooks", partial(add_hooks, host)) for host in _with_commands(hooks)]
    wishes += [
        (host, "MCP", partial(entries.add_server, host=host, launcher=launcher, is_approved=allow_tools))
        for host in mcp
    ]
    wishes += _on_permissions(entries.add_permission, mcp if allow_tools else ())
    plan = _plan(wishes, _installing)
    _add_extensions(plan, hooks, lambda file: file.installing(launcher))
    plan.changes[:0] = launcher.wrappers_to_write()
    return plan


def plan_uninstall(hooks: Sequence[Host], mcp: Sequence[Host]) -> Plan:
    wishes: list[_Wish] = [(host, "hooks", entries.remove_hooks) for host in _with_commands(hooks)]
    wishes += [(host, "MCP", entries.remove_server) for host in mcp]
    wishes += _on_permissions(entries.remove_permission, mcp)
    plan = _plan(wishes, _uninstalling)
    _add_extensions(plan, hooks, ExtensionFile.uninstalling)
    return attrs.evolve(plan, unchanged=[])


def _with_commands(hosts: Sequence[Host]) -> list[Host]:
    return [host for host in hosts if not isinstance(host, ExtensionHost)]


def _add_extensions(plan: Plan, hosts: Sequence[Host], make_change: Callable[[ExtensionFile], Change | None]) -> None:
    for host in (each for each in hosts if isinstance(each, ExtensionHost)):
        try:
            if change := make_change(ExtensionFile(host)):
                plan.changes.append(change)
            else:
                plan.unchanged.append((host.hooks_file, f"{host.title} hooks"))
        except CarpeOSError as error:
            plan.problems.append(str(error))


def _on_permissions(edit: Callable[[Table, Host], None], hosts: Sequence[Host]) -> list[_Wish]:
    return [
        (host, "permissions", partial(lambda host, data: edit(data, host), host))
        for host in hosts
        if host.tool_permission
    ]


def _plan(wishes: list[_Wish], make_change: Callable[[Document, Edit, str], Change]) -> Plan:
    by_file: dict[tuple[Host, Path], dict[str, Edit]] = defaultdict(dict)
    for host, part, edit in wishes:
        by_file[host, host.mcp_file if part == "MCP" else host.hooks_file][part] = edit
    plan = Plan()
    for (host, path), edits in sorted(by_file.items(), key=lambda each: each[0][0].title):
        purpose, edit = f"{host.title} {' and '.join(edits)}", partial(_each, list(edits.values()))
        try:
            document = Document.of(host, path)
            if document.after(edit) == document.data:
                plan.unchanged.append((path, purpose))
            else:
                plan.changes.append(make_change(document, edit, purpose))
        except CarpeOSError as error:
            plan.problems.append(str(error))
    return plan


def _each(edits: list[Edit], data: Table) -> None:
    for edit in edits:
        edit(data)


def _installing(document: Document, edit: Edit, purpose: str) -> Change:
    """The backup is the file as it was before it held anything of ours."""
    backup = None if _holds_ours(document.data) else document.content
    return Change(path=document.path, purpose=purpose, content=document.rendered(edit), backup=backup)


def _uninstalling(document: Document, edit: Edit, purpose: str) -> Change:
    """If the person has changed nothing else since, they get the very bytes back, or the absence of the file."""
    if not _holds_ours(document.after(edit)):
        with suppress(CarpeOSError, OSError):
            content = read_or_none(str(backup_of(document.path)))
            before = Document(document.path, content, allows_comments=True, allows_trailing_commas=True)
            if not _holds_ours(before.data) and _theirs(before, edit) == _theirs(document, edit):
                return Change(path=document.path, purpose=purpose, content=before.content, spends_backup=True)
    return Change(path=document.path, purpose=purpose, content=document.rendered(edit))


def _holds_ours(data: Mapping[str, Any]) -> bool:
    return any(handler.is_ours for handler in entries.handlers_in(data)) or entries.server_in(data) is not None


def _theirs(document: Document, removal: Edit) -> object:
    """What a file says, apart from our entries and the frame that was put up for them."""
    data = document.after(
        partial(_each, [removal, entries.remove_hooks, partial(entries.remove_server, whoever_wrote_it=True)])
    )
    if isinstance(events := data.get("hooks"), dict):
        data["hooks"] = {event: groups for event, groups in events.items() if groups}
    return {key: value for key, value in data.items() if value not in _FRAME.get(key, ())}, document.comments
