"""Lists all that programs may rely on, a line each: python -m tests.promises.surface > tests/promises/surface.txt"""

import inspect
import json
import tempfile
from importlib import import_module
from pathlib import Path

import attrs
import click

from carpeos.app.filters import Filters
from carpeos_cli.main import cli
from carpeos_mcp.handlers import Handlers
from carpeos_mcp.schema import ToolSchema
from carpeos_mcp.startup import Caller, Startup
from carpeos_mcp.tools import TOOLS
from tests.support import Machine

MODULES = ("carpeos", "carpeos.domain", "carpeos.ports", "carpeos.conformance", "carpeos_adapters")
NOT_PROMISED = ("adjudicator", "replica")


def parameters(name, function):
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        position = "keyword" if each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD) else place
        yield f"python {name}({each.name}) {position}"
        is_required = each.default is each.empty and each.kind != each.VAR_KEYWORD
        yield f"python {name}({each.name}) {'required' if is_required else 'optional'}"


def python_names():
    yield from (f"python filter {name}" for name in Filters.__annotations__)
    for module in map(import_module, MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            yield f"python {path}"
            if inspect.isfunction(value):
                yield from parameters(path, value)
            elif inspect.isclass(value) and attrs.has(value):
                yield from (f"python {path}.{field.name}" for field in attrs.fields(value) if field.name[0] != "_")
            elif inspect.isclass(value):
                yield from members(path, value)


def members(path, kind):
    for name, member in vars(kind).items():
        is_constructor = name == "__init__" and not getattr(kind, "_is_protocol", False)
        if (name[0] != "_" or is_constructor) and name not in NOT_PROMISED:
            yield f"python {path}.{name}"
            if inspect.isfunction(member):
                yield from parameters(f"{path}.{name}", member)


def commands(command=cli, path="carpeos"):
    yield f"cli {path}"
    for each in command.params:
        yield from (f"cli {path} {flag}" for flag in each.opts if flag.startswith("-"))
        if each.required:
            yield f"cli {path} {each.name} required"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def schema_lines(path, schema):
    yield from (f"{path} {key}={json.dumps(schema[key])}" for key in ("type", "const") if key in schema)
    yield from (f"{path} may be {value}" for value in schema.get("enum", ()))
    yield from (f"{path}.{name} required" for name in schema.get("required", ()))
    for name, inner in {
        **schema.get("properties", {}),
        **({"[]": schema["items"]} if "items" in schema else {}),
    }.items():
        yield from schema_lines(f"{path}.{name}", inner)


def fields(path, value):
    if isinstance(value, list):
        for item in value:
            yield from fields(f"{path}[]", item)
    elif isinstance(value, dict):
        for name, inner in value.items():
            yield f"{path}.{name}"
            yield from fields(f"{path}.{name}", inner)


def json_fields(machine):
    sample = Path(import_module("carpeos_cli").__file__).with_name("sample.jsonl")
    rule = machine.ask("remember", "Never deploy billing on Fridays.")["memory"]["id"]
    (machine.root / "remote").mkdir()
    runs = {
        "import": [sample, "--project", machine.cwd],
        "remember": ["Billing amounts are stored in cents."],
        "agentic run": ["--materialize"],
        "agentic status": [],
        "memory search": ["billing"],
        "memory list": [],
        "memory get": [rule],
        "memory trace": [rule],
        "memory context-pack": ["--task", "billing"],
        "okf export": ["--out", machine.root / "okf"],
        "verify": [],
        "sync init": ["--remote", machine.root / "remote"],
        "sync once": [],
        "agentic retract": [rule, "--human-confirmed"],
    }
    for command, arguments in runs.items():
        yield from fields(f"json {command} ", machine.ask(*command.split(), *arguments))
    calls = {"get": {"record_id": rule}, "search": {"query": "billing"}, "capture": {"payload": "A note."}}
    calls["propose_claim"] = {"statement": "Billing uses cents.", "quote": "stored in cents"}
    server = Handlers(Startup(home=str(machine.home), cwd=str(machine.cwd)))
    for tool, arguments in calls.items():
        yield from fields(f"json memory_{tool} ", server.call(f"memory_{tool}", arguments, Caller((str(machine.cwd),))))
    yield from fields("json forget ", machine.ask("forget", rule, "--yes"))


def surface(machine):
    tools = {name: tool.model_json_schema(schema_generator=ToolSchema) for name, tool in TOOLS.items()}
    mcp = (line for name, schema in tools.items() for line in schema_lines(f"mcp {name}", schema))
    return {*python_names(), *commands(), *mcp, *json_fields(machine)}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as root:
        scratch = Machine(Path(root))
        scratch.env["HF_HOME"] = root
        print("\n".join(sorted(surface(scratch))))
