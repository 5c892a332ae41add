"""The person's settings: the one plain file in the home, which they may edit. The hooks read it, so this is light."""

import json
import os
import time

from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import DEFAULT_ZONE, checked_zone
from carpeos_adapters.storage.files import make_private_folder, read_or_none, unavailable, write_atomically

Value = bool | int | float | str | list[dict[str, object]]

DEFAULTS: dict[str, Value] = {
    "trust_zone": DEFAULT_ZONE,
    "paused": False,
    "pauses": [],
    "folders": [],
    "background": True,
    "brief_characters": 2000,
    "prompt_recall": True,
    "recall_seconds": 2.0,
    "allow_network": False,
    "extractor_model": "",
    "extractor_api_base": "",
    "spend_cap_usd": 1.0,
    "embedder_model": "",
    "embedder_api_base": "",
}
_NO = ("off", "0", "false", "no")
_YES = ("on", "1", "true", "yes")


def switched_off(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _NO


def switched_on(variable: str) -> bool:
    return os.environ.get(variable, "").strip().lower() in _YES


class Settings:
    """Rules in `folders` are like {"path": "~/clients", "zone": "tz_work"} and {"path": "~/diary", "exclude": true}."""

    def __init__(self, home: str) -> None:
        self.path = os.path.join(home, "settings.json")
        self.stored = self._read()

    def get(self, name: str) -> object:
        return self.stored.get(name, DEFAULTS[name])

    def flag(self, name: str) -> bool:
        return self.get(name) is True

    def text(self, name: str) -> str | None:
        return str(self.get(name)) or None

    def number(self, name: str) -> float:
        return float(str(self.get(name)))

    def folder_rules(self) -> list[dict[str, object]]:
        return _objects(self.get("folders"))

    def excludes(self, *folders: str | None) -> bool:
        return self._ruled("exclude", folders) is True

    def zone_for(self, given: str | None, *folders: str | None) -> str:
        """`folders` are the working directory and, in a linked worktree, the main checkout."""
        ruled = self._ruled("zone", folders)
        return checked_zone(given or os.environ.get("CARPEOS_TRUST_ZONE") or str(ruled or self.get("trust_zone")))

    def save(self, changes: dict[str, object]) -> None:
        """None takes a setting back to its default. Settings of a later release are kept."""
        stored = {name: value for name, value in (self.stored | changes).items() if value is not None}
        self._check(stored)
        try:
            make_private_folder(os.path.dirname(self.path))
            write_atomically(
                os.path.realpath(self.path), json.dumps(stored, indent=2, ensure_ascii=False).encode(), b"\n"
            )
        except OSError as error:
            raise unavailable("write", self.path, error) from error
        self.stored = stored

    def rule(self, folder: str, **changes: object) -> None:
        """Changes the rule for this very folder. None takes a part away, and a rule with no part left goes."""
        own = [rule for rule in self.folder_rules() if _comparable(str(rule["path"])) == _comparable(folder)]
        rules = [rule for rule in self.folder_rules() if rule not in own]
        merged = (own[-1] if own else {"path": folder}) | changes
        rule = {name: value for name, value in merged.items() if value is not None}
        self.save({"folders": ([*rules, rule] if len(rule) > 1 else rules) or None})

    def set_paused(self, paused: bool) -> None:
        """The stretch is noted, since the hosts' own history has what was said in it."""
        pauses = [{"until": time.time()} | pause for pause in _objects(self.get("pauses"))]
        if paused != self.flag("paused"):
            self.save({"paused": paused or None, "pauses": [*pauses, {"from": time.time()}] if paused else pauses})

    def was_paused_at(self, seconds: float) -> bool:
        """For turns that are read from a transcript. `seconds` counts from the epoch."""
        still = float("inf") if self.flag("paused") else 0
        pauses = _objects(self.get("pauses"))
        return any(float(str(each["from"])) <= seconds < float(str(each.get("until", still))) for each in pauses)

    def _ruled(self, part: str, folders: "tuple[str | None, ...]") -> object:
        """Of the rules that have this part, that for the deepest folder wins."""
        values = {_comparable(str(rule["path"])): rule[part] for rule in self.folder_rules() if part in rule}
        here = [_comparable(folder) for folder in folders if folder] if values else []
        matching = [path for path in values if any(folder.startswith(path) for folder in here)]
        return values[max(matching, key=len)] if matching else None

    def _read(self) -> dict[str, object]:
        try:
            content = read_or_none(self.path)
            stored = json.loads(content) if content and content.strip() else {}
        except OSError as error:
            raise unavailable("read", self.path, error) from error
        except (ValueError, RecursionError) as error:
            raise InvalidInput(
                f"{self.path} is not valid JSON ({error}). Mend it, or delete it for the defaults."
            ) from error
        if not isinstance(stored, dict):
            raise InvalidInput(f"{self.path} must hold a JSON object. Mend it, or delete it for the defaults.")
        self._check(stored)
        return stored

    def _check(self, stored: dict[str, object]) -> None:
        for name in stored.keys() & DEFAULTS.keys():
            if _type_name(stored[name]) != (wanted := _type_name(DEFAULTS[name])):
                raise InvalidInput(f"`{name}` in {self.path} must be {wanted}.")
        for name, (is_valid, needs) in _ENTRIES.items():
            entries = stored.get(name)
            if isinstance(entries, list) and not all(isinstance(each, dict) and is_valid(each) for each in entries):
                raise InvalidInput(f"Each of `{name}` in {self.path} needs {needs}.")
        rules = _objects(stored.get("folders"))
        for zone in (stored.get("trust_zone"), *(rule.get("zone") for rule in rules)):
            if zone is not None:
                checked_zone(str(zone))


def _objects(value: object) -> list[dict[str, object]]:
    return value if isinstance(value, list) else []


def _is_rule(rule: dict[str, object]) -> bool:
    # A relative path would mean another folder in each working directory.
    path = rule.get("path")
    is_absolute = isinstance(path, str) and "\0" not in path and os.path.isabs(os.path.expanduser(path))
    return (
        is_absolute and isinstance(rule.get("exclude", True), bool) and not rule.keys().isdisjoint(("zone", "exclude"))
    )


def _is_pause(pause: dict[str, object]) -> bool:
    return type(pause.get("from")) in (int, float) and type(pause.get("until", 0)) in (int, float)


_ENTRIES = {
    "folders": (_is_rule, 'an absolute "path", and a "zone" or "exclude": true'),
    "pauses": (_is_pause, '"from" and "until" in epoch seconds'),
}


def _type_name(value: object) -> str:
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return "a number, 0 or more" if 0 <= value < float("inf") else "out of range"
    return "text" if isinstance(value, str) else "a list" if isinstance(value, list) else "something else"


def _comparable(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(os.path.expanduser(folder))), "")
