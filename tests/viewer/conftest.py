import json
import threading
from datetime import UTC, datetime
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

from carpeos_cli.invocation import Invocation
from carpeos_cli.viewer.served import served_for
from carpeos_cli.viewer.server import Viewer
from tests.support import open_zone
from tests.viewer.story import tell


class Served:
    """A running viewer, and a second Memory on its home, as another process would have."""

    def __init__(self, home, project="shop", visible=(), **options):
        self.home = home
        self.zone = open_zone(home, project=project)
        self.memory = self.zone.memory
        flags = {"home": home, "project": project, "visible_trust_zones": visible}
        invocation = Invocation(flags | {"as_json": False, "trust_zone": None, "all_projects": False})
        self.viewer = Viewer(served_for(invocation), **options)
        self.port = self.viewer.port
        self.thread = threading.Thread(target=self.viewer.serve_while_open, daemon=True)
        self.thread.start()

    def request(self, path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Authorization": f"Bearer {self.viewer.guard.token}"} | headers
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse()

    def read(self, name, **fields):
        return json.load(self.request(f"/api/{name}?{urlencode(fields)}"))

    def write(self, name, **fields):
        return json.load(self.request(f"/api/{name}", json.dumps(fields)))

    def hold(self, *texts):
        holding = open_zone(self.home, project="shop", hold_first=True).memory
        for text in texts:
            holding.capture(text)
        return holding.list(status="held")

    def reverse(self):
        """The outdated one of a pair."""
        for day, text in enumerate(["Always use npm in this repo.", "CI broke. From now on use pnpm instead of npm."]):
            self.memory.capture(text, said_at=datetime(2026, 3, day + 1, 12, tzinfo=UTC))
        return self.memory.list(status="outdated")[0]

    def stop(self):
        self.viewer.should_exit = True
        self.thread.join()


@pytest.fixture
def serve():
    running = []

    def start(*arguments, **options):
        running.append(Served(*arguments, **options))
        return running[-1]

    yield start
    for each in running:
        each.stop()


@pytest.fixture
def served(serve, tmp_path):
    return serve(tmp_path / "home")


@pytest.fixture
def story(serve, machine):
    tell(machine)
    return serve(machine.home, str(machine.cwd))
