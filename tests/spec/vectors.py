import json
from pathlib import Path

from jsonschema import Draft202012Validator

SPEC = Path(__file__).parents[2] / "spec"


def load(name):
    return json.loads((SPEC / f"{name}.json").read_text(encoding="utf-8"))


def validator(name):
    Draft202012Validator.check_schema(schema := load(f"schemas/{name}"))
    return Draft202012Validator(schema)


EVENT_SCHEMA = validator("event")
KNOWN, UNKNOWN = (load("vectors/events")[kind] for kind in ("known", "unknown"))
EVENTS = KNOWN | UNKNOWN
NOW = load("vectors/events")["now"]
