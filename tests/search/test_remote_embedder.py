import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

from carpeos_adapters.models.llm.litellm import has_litellm
from carpeos_adapters.search.embedders import open_embedder
from carpeos_adapters.search.index import HybridIndex
from tests.search.support import BagEmbedder, documents, found


class Embeddings(BaseHTTPRequestHandler):
    """OpenAI's protocol, from a model that finds any two texts much alike."""

    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        self.server.requests += 1
        vectors = [(BagEmbedder.vector(text) + np.full(384, 0.1)).tolist() for text in texts]
        data = [{"object": "embedding", "index": n, "embedding": vector} for n, vector in enumerate(vectors)]
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"data": data[::-1], "usage": {"prompt_tokens": 1, "total_tokens": 1}}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    if not has_litellm():
        pytest.skip("Needs the extra `llm`.")
    monkeypatch.setenv("OPENAI_API_KEY", "local")
    with HTTPServer(("127.0.0.1", 0), Embeddings) as running:
        running.status, running.requests = 200, 0
        threading.Thread(target=running.serve_forever, args=(0.01,)).start()
        yield running
        running.shutdown()


def served_by(server, cache):
    index = HybridIndex(cache, open_embedder("openai/local", f"http://127.0.0.1:{server.server_port}/v1"))
    index.update("evidence", "1", documents("red car", "good doctor"))
    return index


def test_a_server_gives_search_by_meaning(server, cache):
    index = served_by(server, cache)
    assert (index.enrich(), found(index, "automobile"), found(index, "measles")) == (0, ["red car"], [])


def test_a_failing_server_is_left_alone_for_a_while_and_words_still_work(server, cache, capsys):
    server.status = 500
    index = served_by(server, cache)
    assert index.enrich() == 2
    server.requests = 0
    assert (index.enrich(), found(index, "car")) == (2, ["red car"])
    assert (server.requests, capsys.readouterr().out) == (0, "")


def test_the_network_switch_beats_the_setting(server, cache, monkeypatch):
    monkeypatch.setenv("CARPEOS_AGENTIC_NETWORK", "off")
    served_by(server, cache).enrich()
    assert server.requests == 0


def test_without_litellm_the_extra_is_named_and_words_still_work(server, cache, monkeypatch, caplog):
    monkeypatch.setitem(sys.modules, "litellm", None)
    index = served_by(server, cache)
    assert (index.enrich(), found(index, "car")) == (2, ["red car"])
    assert "carpeos[llm]" in caplog.text
