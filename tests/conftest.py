import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import Machine

settings.register_profile(
    "quick", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", parent=settings.get_profile("quick"), max_examples=2000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))

MODELS = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
AMBIENT = (
    "CARPEOS_",
    "CLAUDE",
    "CODEX_",
    "COPILOT_",
    "VSCODE_",
    "GROK_",
    "CURSOR_",
    "CLINE_",
    "APPDATA",
    "GEMINI_",
    "QWEN_",
    "XDG_",
    "OPENCODE_",
    "PI_",
    "AWS_",
    "ANTHROPIC_",
    "OPENAI_",
)


@pytest.fixture(autouse=True)
def user_home(request, tmp_path_factory, monkeypatch):
    """A scratch HOME, and no local models unless the test is marked `models`."""
    home = tmp_path_factory.mktemp("user")
    for name in list(os.environ):
        if name.startswith(AMBIENT) or name == "DEEPSEEK_API_KEY":
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("HF_HOME", MODELS if request.node.get_closest_marker("models") else str(home / "no-models"))
    monkeypatch.setenv("CARPEOS_BACKGROUND", "off")
    # Setup would put its key in the developer's own keychain.
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "keyring.backends.fail.Keyring")
    return home


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path.resolve())
