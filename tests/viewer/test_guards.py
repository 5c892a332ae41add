import json
import signal
import subprocess
from urllib.request import ProxyHandler, build_opener

import pytest

from carpeos_cli.viewer.api import READS, WRITES
from tests.support import PROGRAM
from tests.viewer.conftest import Served

STRANGERS = [
    {"Authorization": ""},
    {"Authorization": "Bearer wrong"},
    {"Authorization": "Bearer é"},
    {"Host": "evil.example"},
    {"Host": "127.0.0.1.evil.example:{port}"},
    {"Origin": "https://evil.example"},
    {"Origin": "http://127.0.0.1:1"},
    {"Origin": "null"},
]


def test_strangers_can_neither_read_nor_change_anything(served):
    record = served.memory.remember("Prices are stored in cents.")
    retraction = json.dumps({"id": record.id, "action": "retract"})
    calls = [(f"{path}?id={record.id}&list=force", None) for path in (*READS, "/api/changes")]
    for stranger in STRANGERS:
        headers = {name: value.format(port=served.port) for name, value in stranger.items()}
        for path, body in [*calls, *((path, retraction) for path in WRITES)]:
            response = served.request(path, body, **headers)
            assert (response.status, b"cents" in response.read()) == (403, False), (stranger, path)
    assert served.memory.get(record.id).status == "active"
    assert served.request("/api/act", retraction, Origin=f"http://127.0.0.1:{served.port}").status == 200


def test_the_page_needs_the_token_and_a_local_host(served):
    page = f"/?token={served.viewer.guard.token}"
    assert served.viewer.listener.getsockname()[0] == "127.0.0.1"
    assert [served.request(path).status for path in ("/", "/?token=wrong", page)] == [403, 403, 200]
    assert served.request(page, Host=f"localhost:{served.port}").status == 200
    assert served.request(page, Host=f"evil.example:{served.port}").status == 403
    assert "default-src 'none'" in served.request(page).headers["Content-Security-Policy"]


def test_the_address_given_to_the_browser_works_once(served):
    path = f"/?ticket={served.viewer.guard.ticket}"
    assert served.request("/?ticket=wrong").status == 403
    assert served.viewer.url.endswith(served.request(path).headers["Location"])
    assert served.request(path).status == 403


def test_only_the_pages_own_files_are_served(served):
    paths = ("/static/app.js", "/static/../server.py", "/static/%2e%2e/server.py", "/static/")
    assert [served.request(path).status for path in paths] == [200, 404, 404, 404]


@pytest.mark.parametrize(("body", "headers"), [("{", {}), ('{"id": 1}', {}), ("", {"Content-Length": "9000000"})])
def test_a_malformed_request_is_refused_with_a_cause(served, body, headers):
    response = served.request("/api/act", body, **headers)
    assert response.status == 400 and "A request" in json.load(response)["error"]


def test_the_server_ends_after_the_last_page_has_closed(tmp_path):
    served = Served(tmp_path, linger_seconds=0)
    page = served.request("/api/changes")
    first = page.readline()
    served.memory.remember("Prices are stored in cents.")
    assert next(line for line in page if line.strip() and line != first)
    page.close()
    served.thread.join(60)
    assert not served.thread.is_alive()


def test_the_command_prints_its_address_and_stops_on_ctrl_c(machine):
    def hear_ctrl_c():  # A job that a script runs in the background inherits it as ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    options = {"env": machine.env, "cwd": machine.cwd, "stdout": subprocess.PIPE, "preexec_fn": hear_ctrl_c}
    with subprocess.Popen([PROGRAM, "ui", "--json"], **options) as ui:
        try:
            page = build_opener(ProxyHandler({})).open(json.loads(ui.stdout.readline())["url"]).read()
            ui.send_signal(signal.SIGINT)
            assert b"CarpeOS" in page and ui.wait(60) == 0
        finally:
            ui.kill()


def test_a_port_in_use_is_named(served, machine):
    done = machine.run("ui", "--port", served.port, "--no-open")
    assert done.returncode == 1 and f"port {served.port}".encode() in done.stderr
