"""Inside the namespace: reads a turn from stdin as JSON, and prints the requests that the model got."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import threading
from pathlib import Path

from carpeos_adapters.home.doctor.rpc import peer
from tests.hosts.rig.model import ScriptedModel
from tests.hosts.rig.terminal import sit_at_claude

CODEX = ["codex", "-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false"]


def bring_up_loopback():
    set_flags, up = 0x8914, 0x1
    with socket.socket() as handle:
        fcntl.ioctl(handle, set_flags, struct.pack("16sH22x", b"lo", up))


def trust_codex_hooks():
    """What the person does at Codex's "Hooks need review"."""
    with peer([*CODEX, "app-server"], 120) as codex:
        codex.request("initialize", clientInfo={"name": "tests", "version": "1"})
        hooks = codex.request("hooks/list", cwds=[os.getcwd()])["data"][0]["hooks"]
        state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in hooks}
        codex.request(
            "config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}]
        )


def command_of(host, url):
    if host == "claude":
        return ["claude", "-p", "--allowedTools=mcp__carpeos"]
    provider = f'model_providers.mock={{name="mock",base_url="{url}/v1",env_key="ANTHROPIC_API_KEY"}}'
    return [*CODEX, "exec", "-c", 'model="mock-model"', "-c", 'model_provider="mock"', "-c", provider]


def point_codex_at(url):
    """In the person's own configuration, which is where the reader looks."""
    config = Path.home() / ".codex" / "config.toml"
    provider = f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "ANTHROPIC_API_KEY"\n'
    config.write_text(f'model = "mock-model"\nmodel_provider = "mock"\n{config.read_text()}\n{provider}')


def run_turn(host, prompt, cwd, reply="Done.", call=None, trust=True, instead=None, typed=False):
    """`instead` is a command of ours that starts the clients itself. `typed` is for Claude Code."""
    os.chdir(cwd)
    bring_up_loopback()
    if host == "codex" and trust:
        trust_codex_hooks()
    with ScriptedModel(reply, call) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        environment = os.environ | {"ANTHROPIC_BASE_URL": model.url, "ANTHROPIC_API_KEY": "dummy"}
        command = instead or [*command_of(host, model.url), "--", prompt]
        if instead:
            point_codex_at(model.url)
        if typed:
            sit_at_claude(prompt, environment, lambda: "tool_result" in json.dumps(model.requests))
        else:
            subprocess.run(
                command, env=environment, stdin=subprocess.DEVNULL, stdout=sys.stderr, timeout=240, check=True
            )
        model.shutdown()
    return model.requests


print(json.dumps(run_turn(**json.load(sys.stdin))))
