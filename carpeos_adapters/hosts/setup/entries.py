"""Our entries in a host's configuration. They are known by their command lines, so no record of them is kept."""

import shlex
from collections.abc import Callable, Iterator, Mapping, MutableMapping
from pathlib import PurePath
from typing import Any

import attrs

from carpeos_adapters.hosts.host import CAPTURE, RECALL, Host
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup.documents import Misshapen, Table
from carpeos_adapters.hosts.setup.launcher import ENDINGS, Launcher, carried_environment
from carpeos_adapters.hosts.setup.quoting import is_windows

SERVER = "carpeos"
_SERVER_TABLES = {".json": "mcpServers", ".toml": "mcp_servers"}
_EVERY_SERVER_TABLE = (*_SERVER_TABLES.values(), *filter(None, (host.server_table for host in HOSTS.values())))


@attrs.frozen
class Handler:
    """A hook's command in a host's file. `position` counts groups, then handlers, as Codex's trust does."""

    event: str
    position: tuple[int, int]
    words: list[str]

    @property
    def is_ours(self) -> bool:
        return self._runs_carpeos and " ".join(self.words).endswith(ENDINGS)

    @property
    def is_originals(self) -> bool:
        """The Node.js CarpeOS wrote these."""
        return self._runs_carpeos and "--fail-open" in self.words and not self.is_ours

    @property
    def _runs_carpeos(self) -> bool:
        return len(self.words) > 1 and PurePath(self.words[0]).stem == "carpeos" and self.words[1] in (CAPTURE, RECALL)


def handlers_in(data: Mapping[str, Any]) -> Iterator[Handler]:
    events = data.get("hooks")
    for event, groups in events.items() if isinstance(events, Mapping) else ():
        for group_number, group in enumerate(groups if isinstance(groups, list) else ()):
            for number, entry in enumerate(_members(group)):
                yield Handler(event, (group_number, number), _words(entry))


def add_hooks(data: Table, host: Host, launcher: Launcher) -> None:
    """After the person's own entries, and ever after in the same place: Codex's trust goes by position."""
    if host.states_version:
        data.setdefault("version", 1)
    for event, hooks in host.hooks.items():
        commands = [launcher.hook_command(hook, host.name) for hook in hooks]
        ours = [handler for handler in handlers_in(data) if handler.is_ours and handler.event == event]
        groups = _part(_part(data, "hooks", dict), event, list)
        if [handler.words[1] for handler in ours] == hooks:
            for handler, command in zip(ours, commands, strict=True):
                _members(groups[handler.position[0]])[handler.position[1]]["command"] = command
            continue
        _remove(groups, ours)
        keys = host.windows_keys if is_windows() else {}
        entries = [{"command": command, "timeout": host.timeout, **keys} for command in commands]
        matcher = {"matcher": tools} if (tools := host.matchers.get(host.events[event])) else {}
        group = {**matcher, "hooks": [{"type": "command"} | entry for entry in entries]}
        groups += [group] if host.groups_handlers else entries


def remove_hooks(data: Table, which: Callable[[Handler], bool] = lambda handler: handler.is_ours) -> None:
    doomed = list(filter(which, handlers_in(data)))
    for event in {handler.event for handler in doomed}:
        _remove(data["hooks"][event], [handler for handler in doomed if handler.event == event])
        if not data["hooks"][event]:
            del data["hooks"][event]
    if doomed and not data["hooks"]:
        del data["hooks"]


def server_in(data: Mapping[str, Any]) -> list[str] | None:
    """The command line of our MCP server, where it is registered."""
    for table in _EVERY_SERVER_TABLE:
        entry = servers.get(SERVER) if isinstance(servers := data.get(table), Mapping) else None
        command, arguments = (entry.get("command"), entry.get("args")) if isinstance(entry, Mapping) else (None, None)
        words = [command, *arguments] if isinstance(arguments, list) else command
        if isinstance(words, list) and words[1:2] == ["mcp"]:
            return [*map(str, words)]
    return None


def add_server(data: Table, host: Host, launcher: Launcher, is_approved: bool = False) -> None:
    """Other keys in an existing entry, such as the person's tool approvals, are kept."""
    for key, value in host.server_settings.items():
        data.setdefault(key, value)
    wanted = {**host.server_command(str(launcher.program), launcher.mcp_arguments()), **host.server_keys}
    wanted |= host.approval_keys if is_approved else {}
    # Made whole, since tomlkit loses what is added later to a new table among scattered ones.
    new = {**wanted, **host.server_defaults}
    new |= {host.server_environment: carried_environment()} if carried_environment() else {}
    table = host.server_table or _SERVER_TABLES[host.mcp_file.suffix]
    entry = _part(_part(data, table, dict, {SERVER: new}), SERVER, dict, new)
    if server_in(data) is None and isinstance(environment := entry.get("env"), MutableMapping):
        # The Node.js CarpeOS tied its server to one folder and one zone with these.
        for name in [name for name in environment if name.startswith("CARPEOS_MCP_")]:
            del environment[name]
    for key, value in wanted.items():
        if entry.get(key) != value:
            entry[key] = value
    for name, value in carried_environment().items():
        _part(entry, host.server_environment, dict)[name] = value


def remove_server(data: Table, *, whoever_wrote_it: bool = False) -> None:
    for key, value in (setting for host in HOSTS.values() for setting in host.server_settings.items()):
        if data.get(key) == value:
            del data[key]
    for table in _EVERY_SERVER_TABLE:
        if (
            isinstance(servers := data.get(table), Mapping)
            and SERVER in servers
            and (whoever_wrote_it or server_in(data))
        ):
            if len(servers) > 1:
                del data[table][SERVER]
            else:
                del data[table]


def add_permission(data: Table, host: Host) -> None:
    allowed = _part(_part(data, "permissions", dict), "allow", list)
    if host.tool_permission not in allowed:
        allowed.append(host.tool_permission)


def remove_permission(data: Table, host: Host) -> None:
    allowed = permissions.get("allow") if isinstance(permissions := data.get("permissions"), Mapping) else None
    if isinstance(allowed, list) and host.tool_permission in allowed:
        allowed.remove(host.tool_permission)
        if not allowed:
            del data["permissions"]["allow"]
        if not permissions:
            del data["permissions"]


def _part(table: Table, key: str, kind: type, new: object = None) -> Any:
    if table.get(key) is None:
        table[key] = new or kind()
    if not isinstance(table[key], Mapping if kind is dict else kind):
        raise Misshapen(f"`{key}` is not {'a list' if kind is list else 'an object'}")
    return table[key]


def _remove(groups: list[Any], handlers: list[Handler]) -> None:
    for group_number, number in sorted((handler.position for handler in handlers), reverse=True):
        members = _members(groups[group_number])
        del members[number]
        if not members:
            del groups[group_number]


def _members(group: Any) -> list[Any]:
    """In Cursor's flat lists, each handler is a group of its own."""
    members = group.get("hooks") if isinstance(group, Mapping) else None
    return members if isinstance(members, list) else [group]


def _words(entry: object) -> list[str]:
    command = entry.get("command") if isinstance(entry, Mapping) else None
    try:
        return shlex.split(command) if isinstance(command, str) else []
    except ValueError:
        return []
