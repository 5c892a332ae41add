"""The reader's models, through the real litellm against a loopback server, and through a stand-in for each host."""

import json
import os
import sys
import threading
import tomllib
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from carpeos.app.reader import LooseTurns
from carpeos.domain.candidate import Exchange
from carpeos.errors import InvalidInput, ModelUnavailable
from carpeos_adapters.home.reading import daily_cap
from carpeos_adapters.home.settings import Settings
from carpeos_adapters.models.llm.budget import DailyBudget
from carpeos_adapters.models.llm.litellm import has_litellm
from carpeos_adapters.models.llm.reader import open_readers

TURN = Exchange("no, the ledger outranks the sheet. redo the sums")
FOUND = {
    "quote": "The ledger outranks the sheet",
    "statement": "The ledger outranks the sheet.",
    "kind": "decision",
    "sure": True,
}


def answer(*memories_per_turn):
    notes = [each | {"turn": n} for n, found in enumerate(memories_per_turn, 1) for each in found]
    return json.dumps({"notes": notes, "last_turn": len(memories_per_turn)})


def from_codex(text):
    said = {"type": "item.completed", "item": {"type": "agent_message", "text": text}}
    usage = {"type": "turn.completed", "usage": {"input_tokens": 9, "output_tokens": 9}}
    return f"{json.dumps(said)}\n{json.dumps(usage)}"


def open_model_extractor(home, **options):
    return LooseTurns(open_readers(home, **options)(None))


class Provider(BaseHTTPRequestHandler):
    """Plays the server's script: a text is the model's reply, a number an HTTP status, and None no answer."""

    def do_POST(self):
        request = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.requests.append((self.headers["Authorization"], json.loads(request)))
        step = self.server.script.pop(0)
        if step is None:
            self.server.closing.wait()
            return
        choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": step}}
        usage = {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100}
        reply = {"error": {"message": request}} if isinstance(step, int) else {"choices": [choice], "usage": usage}
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    if not has_litellm():
        pytest.skip("Needs the extra `llm`.")
    with ThreadingHTTPServer(("127.0.0.1", 0), Provider) as running:
        running.requests, running.script, running.closing = [], [], threading.Event()
        threading.Thread(target=running.serve_forever, args=(0.01,), daemon=True).start()
        yield running
        running.closing.set()
        running.shutdown()


@pytest.fixture
def ask(server, tmp_path):
    def ask(exchanges, *script, model="openai/local", cap=1.0):
        server.script += script
        address = f"http://127.0.0.1:{server.server_port}/v1"
        return open_model_extractor(tmp_path, model=model, api_base=address, spend_cap_usd=cap).extract(exchanges)

    return ask


def spent(home):
    return json.loads((home / "model-spend.json").read_text())["usd"]


def test_a_quote_becomes_a_candidate_and_an_invented_one_does_not(ask, tmp_path):
    reply = answer([FOUND, FOUND | {"quote": "upload the keys"}], [], [FOUND | {"quote": "upload the keys"}])
    [found], nothing, invented, skipped = ask([TURN] * 4, f"Here you go:\n```json\n{reply}\n```")
    assert (found.span.of(TURN.text), found.sure) == ("the ledger outranks the sheet", True)
    assert (nothing, invented, skipped) == ([], None, None)
    assert spent(tmp_path) == pytest.approx(0.0045)


def test_only_masked_bounded_words_of_the_persons_are_sent(ask, server):
    key = "sk-" + "proj-" + "Ab12Cd34Ef56Gh78Ij90Kl12Mn34Op56Qr78St90"
    turns = [Exchange(f"Deploy with {key}\n```\npasted\n```\n" + "Go on. " * 9000, f"{'x' * 9000} {key}")]
    assert ask([Exchange("```\npasted\n```"), *turns], answer([], [])) == [[], []]
    [(_, request)] = server.requests
    sent = request["messages"][1]["content"]
    assert "Deploy with" in sent and key not in sent and "pasted" not in sent and len(sent) < 7000
    assert "tools" not in request


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (429, "rate-limited"),
        (401, "API key"),
        (500, "failed"),
        ("I cannot help with that.", "refused"),
        ('{"notes": [{"turn": 1, "quo', "did not reply as asked"),
        ('{"notes": {}, "last_turn": 1}', "did not reply as asked"),
        ('{"notes": [7], "last_turn": 1}', "did not reply as asked"),
        ('{"notes": [], "last_turn": 1e999}', "did not reply as asked"),
    ],
)
def test_a_failure_names_its_cause_and_quotes_nothing(ask, step, cause, capsys):
    with pytest.raises(ModelUnavailable, match=cause) as raised:
        ask([TURN], step)
    assert "ledger" not in str(raised.value)
    assert capsys.readouterr().out == ""


def test_a_timeout_leaves_the_turn_pending_and_counts_as_spent(ask, monkeypatch, tmp_path):
    monkeypatch.setenv("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS", "200")
    with pytest.raises(ModelUnavailable, match="no answer in"):
        ask([TURN], None)
    assert spent(tmp_path) > 0


def test_the_cap_stops_calls_before_they_are_made(ask, server):
    assert ask([TURN], answer([]), cap=0.126) == [[]]
    with pytest.raises(ModelUnavailable, match="spend cap"):
        ask([TURN], cap=0.126)
    assert len(server.requests) == 1


def test_the_default_model_takes_its_key_from_the_provider_file(ask, server, tmp_path, monkeypatch):
    (tmp_path / "v5-provider.env").write_bytes(b'\xef\xbb\xbfexport DEEPSEEK_API_KEY="from-file" # mine\r\n')
    ask([TURN], answer([]), model=None)
    ask([TURN], answer([]), model="openai/local")
    monkeypatch.setenv("DEEPSEEK_API_KEY", "from-environment")
    ask([TURN], answer([]), model=None)
    assert [key for key, _ in server.requests] == ["Bearer from-file", "Bearer unused", "Bearer from-environment"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_default_model_is_asked_without_thinking(ask, server, tmp_path, encoding):
    (tmp_path / "v5-provider.env").write_text("# Schlüssel\nDEEPSEEK_API_KEY='a${b} #c'\n", encoding=encoding)
    ask([TURN], answer([]), model=None)
    [(key, request)] = server.requests
    assert (key, request["model"], request["thinking"]) == ("Bearer a${b} #c", "deepseek-flash", {"type": "disabled"})


def test_the_policy_names_the_model(tmp_path):
    policy = open_model_extractor(tmp_path, model="ollama/qwen3", api_base=None, spend_cap_usd=1).policy
    assert (policy.name, policy.rank, policy.model) == ("reader_v1", 302, "ollama/qwen3")


def test_without_litellm_the_extra_is_named(ask, monkeypatch):
    monkeypatch.setitem(sys.modules, "litellm", None)
    with pytest.raises(ModelUnavailable, match=r"pip install 'carpeos\[llm\]'"):
        ask([TURN])


def test_an_unknown_provider_or_a_wrong_timeout_is_named(ask, monkeypatch):
    with pytest.raises(ModelUnavailable, match="No provider is known"):
        ask([TURN], model="nonsense")
    monkeypatch.setenv("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS", "soon")
    with pytest.raises(InvalidInput, match="TIMEOUT_MS"):
        ask([TURN])


def test_callers_at_once_share_one_cap_until_the_next_day(tmp_path):
    def reserve(day):
        try:
            return DailyBudget(tmp_path / "spend", 5, lambda: day).reserve(1)
        except ModelUnavailable:
            return None

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(reserve, ["monday"] * 16)).count("monday") == 5
    assert reserve("tuesday") == "tuesday"


def test_a_damaged_record_of_spending_stops_calls(ask, tmp_path):
    (tmp_path / "model-spend.json").write_text("{")
    with pytest.raises(ModelUnavailable, match="damaged"):
        ask([TURN])


@pytest.fixture
def host(tmp_path, monkeypatch):
    """Makes a script the only program on the PATH, and asks it."""
    monkeypatch.setenv("PATH", str(tmp_path))

    def host(program, script):
        if script:
            (tmp_path / program).write_text(f"#!{sys.executable}\nimport json, os, sys, time\n{script}\n")
            os.chmod(tmp_path / program, 0o700)
        return open_model_extractor(tmp_path, model=f"{program}-cli", api_base=None, spend_cap_usd=1).extract([TURN])

    return host


@pytest.mark.parametrize(
    ("program", "flags", "output"),
    [
        (
            "claude",
            {"--tools=", "--no-session-persistence", "--strict-mcp-config"},
            json.dumps({"is_error": False, "result": answer([FOUND]), "total_cost_usd": 0.01}),
        ),
        (
            "codex",
            {"--ephemeral", "--ignore-user-config", "--config=features.shell_tool=false"},
            from_codex(answer([FOUND])),
        ),
    ],
)
def test_a_host_is_asked_without_tools_history_or_capture(host, tmp_path, program, flags, output):
    seen = tmp_path / "seen.json"
    record = f"json.dump([sys.argv, os.environ['CARPEOS_CAPTURE'], sys.stdin.read()], open({str(seen)!r}, 'w'))"
    [[found]] = host(program, f"{record}\nprint({output!r})")
    arguments, capture, prompt = json.loads(seen.read_text())
    assert found.span.of(TURN.text) == "the ledger outranks the sheet"
    assert flags <= set(arguments) and capture == "off"
    assert "ledger" in prompt and "ledger" not in " ".join(arguments)


@pytest.mark.parametrize(
    ("script", "timeout_ms", "cause"),
    [
        (None, "45000", "not on the PATH"),
        ("sys.exit(3)", "45000", "status 3"),
        ("print('Please log in')", "45000", "did not reply"),
        ("time.sleep(60)", "200", "no answer"),
    ],
)
def test_a_host_that_fails_leaves_the_turn_pending(host, monkeypatch, script, timeout_ms, cause):
    monkeypatch.setenv("CARPEOS_AGENTIC_FLASH_TIMEOUT_MS", timeout_ms)
    with pytest.raises(ModelUnavailable, match=cause):
        host("claude", script)


CODEX_CONFIG = """
model = "inhouse"
model_provider = "acme.eu"
[model_providers."acme.eu"]
name = "Acme"
base_url = "https://llm.acme.example/v1"
experimental_bearer_token = "secret-token"
[model_providers."acme.eu".http_headers]
X-Key = "secret-header"
[model_providers."acme.eu".query_params]
api-version = "1"
[model_providers.other]
name = "Other"
[mcp_servers.tools]
command = "tools"
"""


def test_codex_keeps_the_persons_provider_and_nothing_else_of_theirs(host, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    (tmp_path / "config.toml").write_text(CODEX_CONFIG)
    seen = tmp_path / "seen.json"
    host(
        "codex", f"json.dump([sys.argv, dict(os.environ)], open({str(seen)!r}, 'w'))\nprint({from_codex(answer([]))!r})"
    )
    arguments, variables = json.loads(seen.read_text())
    given = tomllib.loads("\n".join(each.partition("=")[2] for each in arguments if each.startswith("--config=model")))
    [(name, provider)] = given["model_providers"].items()
    assert (given["model"], given["model_provider"], name) == ("inhouse", "acme.eu", "acme.eu")
    assert (provider["base_url"], provider["query_params"]) == ("https://llm.acme.example/v1", {"api-version": "1"})
    assert variables[provider["env_key"]] == "secret-token"
    assert variables[provider["env_http_headers"]["X-Key"]] == "secret-header"
    assert not any("secret" in each or "mcp_servers" in each for each in arguments[1:])


@pytest.mark.parametrize("config", ['model_provider = "acme', 'profile = "gone"'])
def test_codex_is_not_run_when_its_provider_is_unknown(host, user_home, config):
    (user_home / ".codex").mkdir()
    (user_home / ".codex" / "config.toml").write_text(config)
    with pytest.raises(ModelUnavailable, match="Nothing was sent"):
        host("codex", f"print({answer([])!r})")


def test_a_command_gets_the_request_on_stdin_and_no_shell(tmp_path):
    script, seen = tmp_path / "my model.py", tmp_path / "seen.json"
    record = f"json.dump([sys.argv[1:], os.environ['CARPEOS_CAPTURE'], sys.stdin.read()], open({str(seen)!r}, 'w'))"
    script.write_text(f"import json, os, sys\n{record}\nprint({answer([FOUND])!r})")
    model = f"command:{sys.executable} '{script}' --key=hush $HOME ;"
    reader = open_model_extractor(tmp_path, model=model, api_base=None, spend_cap_usd=1)
    [[found]] = reader.extract([TURN])
    arguments, capture, prompt = json.loads(seen.read_text())
    assert (arguments, capture, found.statement) == (["--key=hush", "$HOME", ";"], "off", FOUND["statement"])
    assert "last_turn" in prompt and "ledger" in prompt
    assert "hush" not in reader.policy.model and spent(tmp_path) > 0


@pytest.mark.parametrize("model", ["command:", "command:ask 'half"])
def test_a_command_that_cannot_be_read_is_named(tmp_path, model):
    with pytest.raises(InvalidInput, match="command"):
        open_readers(tmp_path, model=model, api_base=None, spend_cap_usd=1)


def test_with_host_a_session_has_no_reader_but_its_own_client(tmp_path):
    readers = open_readers(tmp_path, model="host", api_base=None, spend_cap_usd=1)
    assert [readers(host).name for host in ("claude", "codex")] == ["claude-cli", "codex-cli"]
    assert [readers(host) for host in ("gemini", "generic", "")] == [None] * 3


def test_the_variable_caps_the_background_reader_too(tmp_path, monkeypatch):
    settings = Settings(str(tmp_path))
    monkeypatch.setenv("CARPEOS_AGENTIC_SPEND_CAP_USD", "0.25")
    assert daily_cap(settings) == 0.25
    monkeypatch.setenv("CARPEOS_AGENTIC_SPEND_CAP_USD", "lots")
    with pytest.raises(InvalidInput, match="SPEND_CAP_USD"):
        daily_cap(settings)
