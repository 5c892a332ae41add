"""The person's settings: the one plain file in the home, which they may edit. The hooks read it, so this is light."""

import json
import os

from carpeos.errors import InvalidInput
from carpeos_adapters.files import make_private_folder, read_or_none, unavailable, write_atomically
from carpeos_adapters.home import DEFAULT_ZONE, checked_zone

Value = bool | int | float | str | list[dict[str, object]]

DEFAULTS: dict[str, Value] = {
    "trust_zone": DEFAULT_ZONE,
    "paused": False,
    "folders": [],
    "background": True,
    "brief_characters": 2000,
    "prompt_recall": True,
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
    """`folders` holds rules such as {"path": "~/clients", "zone": "tz_work"} and {"path": "~/diary", "exclude": true}."""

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
        rules = self.get("folders")
        return rules if isinstance(rules, list) else []

    def excludes(self, *folders: str | None) -> bool:
        return self._rule_for(folders).get("exclude") is True

    def zone_for(self, given: str | None, *folders: str | None) -> str:
        """`folders` are the working directory and, in a linked worktree, the main checkout."""
        ruled = self._rule_for(folders).get("zone")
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

    def _rule_for(self, folders: "tuple[str | None, ...]") -> dict[str, object]:
        """The rule for the deepest folder wins."""
        rules = {_comparable(str(rule["path"])): rule for rule in self.folder_rules()}
        here = [_comparable(folder) for folder in folders if folder] if rules else []
        matching = [path for path in rules if any(folder.startswith(path) for folder in here)]
        return rules[max(matching, key=len)] if matching else {}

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
        rules = stored.get("folders")
        rules = rules if isinstance(rules, list) else []
        for rule in rules:
            if not (
                isinstance(rule, dict)
                and isinstance(rule.get("path"), str)
                and isinstance(rule.get("exclude", True), bool)
            ):
                raise InvalidInput(f'Each of `folders` in {self.path} needs a "path", and a "zone" or "exclude": true.')
        for zone in (stored.get("trust_zone"), *(rule.get("zone") for rule in rules)):
            if zone is not None:
                checked_zone(str(zone))


def _type_name(value: object) -> str:
    if isinstance(value, bool):
        return "true or false"
    if isinstance(value, int | float):
        return "a number, 0 or more" if 0 <= value < float("inf") else "out of range"
    return {str: "text", list: "a list"}.get(type(value), "something else")


def _comparable(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(os.path.expanduser(folder))), "")
