"""The person's configuration stays theirs."""

import json
import stat
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos_adapters.home.layout import find_home
from carpeos_adapters.hosts.registry import HOSTS
from carpeos_adapters.hosts.setup import entries
from carpeos_adapters.hosts.setup.documents import Document
from carpeos_adapters.hosts.setup.launcher import Launcher
from carpeos_adapters.hosts.setup.original import hosts_with_original_hooks
from carpeos_adapters.hosts.setup.plan import plan_install, plan_uninstall
from carpeos_adapters.hosts.setup.survey import wiring_of
from tests.hosts.support import files_in

THEIRS = {"matcher": "startup", "hooks": [{"type": "command", "command": "echo 'mine"}]}
ORIGINAL = {"type": "command", "command": "/bin/carpeos capture-hook --provider claude --fail-open", "async": True}


def hosts(names):
    return [host for name, host in HOSTS.items() if name in names or not names]


def install(*names, home=None, **options):
    plan = plan_install(Launcher(find_home(home)), hosts(names), hosts(names), **options)
    plan.apply()
    return plan


def uninstall(*names):
    plan = plan_uninstall(hosts(names), hosts(names))
    plan.changes += Launcher(find_home()).wrappers_to_remove()
    plan.apply()
    return plan


@pytest.fixture
def write(user_home):
    def write(name, content):
        path = user_home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        return path

    return write


def test_installing_twice_changes_nothing_and_uninstalling_gives_every_byte_back(user_home, write):
    write(".claude/settings.json", b'\xef\xbb\xbf{\r\n\t"env": {"A": "\xc3\xa9"},\r\n\t"hooks": {"Stop": []}\r\n}')
    write(".claude.json", {"mcpServers": {"other": {"command": "x"}}})
    write(".codex/config.toml", b'# mine\r\nmodel = "x"  # why\r\n\r\n[mcp_servers.other]\r\ncommand = "y"')
    write(".gemini/settings.json", {"hooks": {"SessionStart": [THEIRS]}})
    write(".cursor/hooks.json", b"")
    before = files_in(user_home)
    assert install().problems == []
    assert all(wiring_of(host).server and not wiring_of(host).missing_events for host in hosts([]))
    assert install().changes == []
    assert uninstall().problems == []
    assert files_in(user_home) == before


def test_layout_link_and_permissions_are_kept(user_home, write):
    target = write("dotfiles/claude.json", b'{\r\n    "z": 1,\r\n    "a": "\xc3\xa9"\r\n}\r\n')
    target.chmod(0o644)
    link = write(".claude/settings.json", b"")
    link.unlink()
    link.symlink_to(target)
    before = target.read_bytes()
    install("claude")
    assert link.is_symlink()
    assert target.read_bytes().startswith(b'{\r\n    "z": 1,\r\n    "a": "\xc3\xa9",\r\n    "hooks"')
    assert stat.S_IMODE(target.stat().st_mode) == 0o644
    assert list(files_in(target.parent)) == [target]
    assert link.with_name("settings.json.carpeos-bak").read_bytes() == before


def test_what_the_person_adds_later_survives_an_uninstall(write):
    path, toml = write(".codex/hooks.json", {"hooks": {"Stop": [THEIRS]}}), write(".codex/config.toml", b"a = 1\n")
    install("codex")
    data = json.loads(path.read_bytes())
    data["hooks"]["Stop"][1]["hooks"].append(THEIRS["hooks"][0])
    write(".codex/hooks.json", data)
    toml.write_text(f"# later\n{toml.read_text()}")
    uninstall("codex")
    assert json.loads(path.read_bytes()) == {"hooks": {"Stop": [THEIRS, {"hooks": THEIRS["hooks"]}]}}
    assert toml.read_text().strip() == "# later\na = 1"


def test_a_new_home_moves_no_hook_and_keeps_the_persons_keys(user_home, write):
    install("codex")
    path, toml = user_home / ".codex/hooks.json", user_home / ".codex/config.toml"
    data = json.loads(path.read_bytes())
    data["hooks"]["Stop"].append(THEIRS)
    write(".codex/hooks.json", data)
    toml.write_text(toml.read_text().replace("args =", "startup_timeout_sec = 5\nargs ="))
    install("codex", home=user_home / "my memory")
    ours, theirs = json.loads(path.read_bytes())["hooks"]["Stop"]
    assert theirs == THEIRS
    assert ours["hooks"][0]["command"].endswith("my memory' || true")
    assert tomllib.loads(toml.read_text())["mcp_servers"]["carpeos"]["startup_timeout_sec"] == 5


@pytest.mark.parametrize(
    "toml",
    [
        'mcp_servers = { other = { command = "y" } }\n',
        'mcp_servers.other.command = "y"\nmodel = "x"\n',
        '[mcp_servers.other]\ncommand = "y"\n[tui]\na = 1\n[mcp_servers.other.env]\nA = "b"\n',
        "[mcp_servers]\n",
    ],
)
def test_every_toml_layout_keeps_its_meaning(user_home, write, toml):
    path = write(".codex/config.toml", toml.encode())
    assert install("codex").problems == install("codex", home=user_home).problems == []
    after = tomllib.loads(path.read_text())
    assert after["mcp_servers"].pop("carpeos")["args"] == ["mcp", "--home", str(user_home)]
    assert after.pop("mcp_optional_startup_grace_ms") > 1000
    assert after == tomllib.loads(toml)
    path.write_text(f'{path.read_text()}\n[hooks.state.x]\ntrusted_hash = "1"\n')
    assert uninstall("codex").problems == []
    assert tomllib.loads(path.read_text()).get("mcp_servers", {}) == after["mcp_servers"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"a": 1,', "not valid JSON"),
        (b"[]", "no object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"Stop": {}}}', "`Stop` is not a list"),
        (b'{"a": NaN, "b": 1, "b": 2}', '"b" stands twice'),
        (b"\xff\xfe{\x00", "not saved as UTF-8"),
        (b"{} // a", "a comment at line 1, column 4"),
        (b'{"a": [1,\n]}', "a comma before a closing bracket"),
        (b"```json\n{}\n```", "a Markdown fence"),
    ],
)
def test_a_file_that_cannot_be_merged_is_named_and_the_others_are_done(write, content, cause):
    path = write(".claude/settings.json", content)
    (problem,) = install("claude", "codex").problems
    assert str(path) in problem and cause in problem
    assert path.read_bytes() == content
    assert wiring_of(HOSTS["codex"]).hooks


def test_the_persons_own_wait_for_codex_servers_is_kept(write):
    path = write(".codex/config.toml", b"mcp_optional_startup_grace_ms = 200\n")
    for step in (install, uninstall):
        step("codex")
        assert tomllib.loads(path.read_text())["mcp_optional_startup_grace_ms"] == 200


def test_the_hosts_own_variables_move_their_files(user_home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(user_home / "work claude"))
    monkeypatch.setenv("CODEX_HOME", str(user_home / "cx"))
    written = {str(change.path.relative_to(user_home)) for change in install("claude", "codex").changes}
    assert written >= {"work claude/settings.json", "work claude/.claude.json", "cx/hooks.json", "cx/config.toml"}
    assert not (user_home / ".claude").exists()


def test_the_originals_hooks_and_program_stay_until_the_person_says(user_home, write):
    path = write(".claude/settings.json", {"hooks": {"PostToolUse": [{"hooks": [ORIGINAL]}]}})
    write(".claude.json", {"mcpServers": {"carpeos": {"command": "x", "env": {"CARPEOS_MCP_WORKSPACE_ROOT": "/"}}}})
    program = write(".local/bin/carpeos", b"#!/bin/sh\nexec node cli.js")
    install("claude")
    assert [host.name for host in hosts_with_original_hooks()] == ["claude"]
    assert program.read_bytes().endswith(b"cli.js")
    assert str(program) not in path.read_text()
    assert "WORKSPACE_ROOT" not in (user_home / ".claude.json").read_text()
    install("claude", replace_original=True)
    assert hosts_with_original_hooks() == []


JSON = st.recursive(
    st.none() | st.integers() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["hooks", "command", "x"]), inner),
    max_leaves=8,
)


@given(st.dictionaries(st.sampled_from(["Stop", "SessionStart", "Other"]), st.lists(JSON, min_size=1, max_size=3)))
def test_whatever_their_hooks_are_ours_go_after_them_and_come_out_clean(events):
    data = json.loads(json.dumps({"hooks": events}))
    entries.add_hooks(data, HOSTS["claude"], Launcher(find_home()))
    assert all(data["hooks"][event][: len(groups)] == groups for event, groups in events.items())
    entries.remove_hooks(data)
    assert data.get("hooks", {}) == events


@pytest.mark.parametrize(
    "content",
    [
        '{\n  // Dark.\n  "ui": {"theme": "a"}, /* old */\n  "docs": "https://example.com/a" // last\n}\n',
        '// Top\n{"hooks": { // mine\n "SessionStart": [ /* none yet */ ]}, "mcpServers": {\n// "x": {}\n}} // End',
        "{ // Nothing yet\n}",
    ],
)
def test_geminis_comments_are_kept(write, content):
    path = write(".gemini/settings.json", content.encode())
    before = Document.read(path, allows_comments=True)
    assert install("gemini").problems == []
    assert wiring_of(HOSTS["gemini"]).summary == "hooks and MCP"
    assert Document.read(path, allows_comments=True).comments == before.comments
    path.write_text(f"// Later\n{path.read_text()}")
    assert uninstall("gemini").problems == []
    after = Document.read(path, allows_comments=True)
    assert (after.comments[1:], after.data.get("docs")) == (before.comments, before.data.get("docs"))
    assert "carpeos" not in path.read_text()
