"""The person's settings: the one plain file in the home, which they may edit. The hooks read it, so this is light."""

import os
import time

from carpeos import quick_json
from carpeos.errors import InvalidInput
from carpeos_adapters.home.layout import DEFAULT_ZONE, checked_zone
from carpeos_adapters.storage.files import make_private_folder, read_or_none, unavailable, write_atomically

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

Value = bool | int | float | str | list[dict[str, object]]

DEFAULTS: dict[str, Value] = {
    "trust_zone": DEFAULT_ZONE,
    "paused": False,
    "pauses": [],
    "folders": [],
    "background": True,
    "brief_characters": 5500,
    "prompt_recall": True,
    "recall_seconds": 2.0,
    "guard": "once",
    "allow_network": False,
    "read_sessions": False,
    "extractor_model": "",
    "extractor_api_base": "",
    "spend_cap_usd": 1.0,
    "embedder_model": "",
    "embedder_api_base": "",
}
GUARD_MODES = ("once", "remind", "off")
"""The strictest first."""
_CLOCK_SLACK = 5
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

    def save(self, changes: dict[str, object]) -> None:
        """None takes a setting back to its default."""
        import json

        if "pauses" not in changes and self.flag("paused") == all(
            "until" in each for each in _objects(self.get("pauses"))
        ):
            # A pause that was switched by hand is dated by this file, which is about to change.
            *past, last = ({"from": start, "until": end} for start, end in self.pauses())
            changes = {"pauses": [*past, {"from": last["from"]} if self.flag("paused") else last]} | changes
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
        own = [rule for rule in self.folder_rules() if comparable(str(rule["path"])) == comparable(folder)]
        rules = [rule for rule in self.folder_rules() if rule not in own]
        merged = (own[-1] if own else {"path": folder}) | changes
        rule = {name: value for name, value in merged.items() if value is not None}
        self.save({"folders": ([*rules, rule] if len(rule) > 1 else rules) or None})

    def set_paused(self, paused: bool) -> None:
        """The stretch is noted, since the hosts' own history has what was said in it."""
        if paused != self.flag("paused"):
            pauses = [{"from": start, "until": end} for start, end in self.pauses()]
            begun = [{"from": time.time(), "uptime": time.monotonic()}] if paused else []
            self.save({"paused": paused or None, "pauses": [*pauses, *begun]})

    def pauses(self) -> list[tuple[float, float]]:
        """Each from its start to its end in epoch seconds. One that goes on ends now."""
        noted, is_paused = _objects(self.get("pauses")), self.flag("paused")
        stretches = [(_seconds(each["from"]), _seconds(each["until"])) for each in noted if "until" in each]
        begun = next((each for each in noted if "until" not in each), None)
        if begun is None and not is_paused:
            return stretches
        # What was switched by hand was switched when the file was saved.
        saved_at = os.path.getmtime(self.path)
        start, end = _seconds(begun["from"]) if begun else saved_at, time.time() if is_paused else saved_at
        lasted = time.monotonic() - _seconds(begun["uptime"]) if begun and is_paused and "uptime" in begun else 0
        if lasted > end - start + _CLOCK_SLACK or end < start:
            # The clock was put back meanwhile, so the pause has a stretch by each reading of it.
            lasted = lasted if lasted > 0 else start - end
            return [*stretches, (start, start + lasted), (end - lasted, end)]
        return [*stretches, (start, end)]

    def _read(self) -> dict[str, object]:
        try:
            content = read_or_none(self.path)
            if content is not None and not content.strip(b"\0\t\n\r \xef\xbb\xbf"):
                raise InvalidInput(f"{self.path} is empty. Put its settings back, or delete it for the defaults.")
            stored = {} if content is None else quick_json.loads(content, object_pairs_hook=self._without_repeats)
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

    def _without_repeats(self, pairs: list[tuple[str, object]]) -> dict[str, object]:
        names = [name for name, _ in pairs if not _is_a_comment(name)]
        if len(set(names)) < len(names):
            raise InvalidInput(f"{self.path} has {max(names, key=names.count)!a} twice. Join the two.")
        return dict(pairs)

    def _check_names(self, given: "Iterable[str]", known: "Collection[str]") -> None:
        """A name that is not known may be an exclusion that is misspelt."""
        for name in given:
            if name not in known and not _is_a_comment(name):
                from difflib import get_close_matches

                nearest = get_close_matches(name.lower(), known, 1)
                advice = f"Did you mean {nearest[0]!a}?" if nearest else "Take it out, or upgrade CarpeOS."
                raise InvalidInput(f"{self.path} has {name[:80]!a}, which is not one of its settings. {advice}")

    def _check(self, stored: dict[str, object]) -> None:
        self._check_names(stored, DEFAULTS)
        for name in stored.keys() & DEFAULTS.keys():
            if _type_name(stored[name]) != (wanted := _type_name(DEFAULTS[name])):
                raise InvalidInput(f"`{name}` in {self.path} must be {wanted}.")
        if stored.get("guard", "once") not in GUARD_MODES:
            raise InvalidInput(f"`guard` in {self.path} must be once, remind or off.")
        rules = _objects(stored.get("folders"))
        for rule in (each for each in rules if isinstance(each, dict)):
            self._check_names(rule, ("path", "zone", "exclude"))
        for name, (is_valid, needs) in _ENTRIES.items():
            entries = stored.get(name)
            if isinstance(entries, list) and not all(isinstance(each, dict) and is_valid(each) for each in entries):
                raise InvalidInput(f"Each of `{name}` in {self.path} needs {needs}.")
        for zone in (stored.get("trust_zone"), *(rule.get("zone") for rule in rules)):
            if zone is not None:
                checked_zone(str(zone))


def _is_a_comment(name: str) -> bool:
    return name.startswith(("_", "/", "#", "$")) or name in ("comment", "note")


def _seconds(value: object) -> float:
    return float(str(value))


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
    return "from" in pause and all(type(pause.get(name, 0)) in (int, float) for name in ("from", "until", "uptime"))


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


def comparable(folder: str) -> str:
    return os.path.join(os.path.normcase(os.path.realpath(os.path.expanduser(folder))), "")
