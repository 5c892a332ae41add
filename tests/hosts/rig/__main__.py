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
from tests.hosts.rig.clients import CLIENTS, CODEX, Turn
from tests.hosts.rig.model import ScriptedModel, is_the_agents
from tests.hosts.rig.terminal import sit_at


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


def point_codex_at(url):
    """In the person's own configuration, which is where the reader looks."""
    config = Path.home() / ".codex" / "config.toml"
    provider = f'[model_providers.mock]\nname = "mock"\nbase_url = "{url}/v1"\nenv_key = "ANTHROPIC_API_KEY"\n'
    config.write_text(f'model = "mock-model"\nmodel_provider = "mock"\n{config.read_text()}\n{provider}')


def run_turn(host, prompt, cwd, reply="Done.", call=None, shell=(), search=None, instead=None, typed=False):
    """The model makes `call`, runs each command in `shell`, and calls `memory_search` for `search`.

    `instead` is a command of ours that starts Claude Code and Codex itself.
    """
    os.chdir(cwd)
    bring_up_loopback()
    if host == "codex":
        trust_codex_hooks()
    client = CLIENTS[host]
    calls = [*filter(None, [call]), *((client.shell, client.shell_arguments(each)) for each in shell)]
    calls += [*client.before_search, (client.search, client.search_arguments(search))] if search else []
    with ScriptedModel(reply, calls) as model:
        threading.Thread(target=model.serve_forever, daemon=True).start()
        command, variables = CLIENTS["claude" if instead else host].launch(Turn(model.url, prompt, typed))
        environment = os.environ | variables | {"PWD": cwd}
        if instead:
            point_codex_at(model.url)
        if typed:
            sit_at(command, environment, model.has_replied.is_set)
        else:
            streams = {"stdin": subprocess.DEVNULL, "stdout": sys.stderr}
            subprocess.run(instead or command, env=environment, timeout=240, check=True, **streams)
        model.shutdown()
    return [each for each in model.requests if instead or is_the_agents(each)]


print(json.dumps(run_turn(**json.load(sys.stdin))))
