"""Addresses, invites, and what the clients make of a remote that misbehaves."""

import os
import textwrap
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from carpeos.errors import InvalidInput, StorageUnavailable, Unauthorized, UpgradeNeeded
from carpeos_adapters.home.sync.invite import Invite
from carpeos_adapters.home.sync.link import Link
from carpeos_adapters.remotes import limits, worker
from carpeos_adapters.remotes.addresses import canonical
from carpeos_adapters.remotes.folder import FolderBlobStore
from carpeos_adapters.remotes.s3 import S3BlobStore
from tests.sync.servers import S3_ENVIRONMENT

INVITE = Invite(bytes(range(32)), Link(remote="/mnt/共有/memory", zone="tz_work", token="t" * 32))
WORD = INVITE.encode()


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("file:///mnt/My%20Drive/", "/mnt/My Drive"),
        ("s3://bucket/", "s3://bucket"),
        (
            "S3://bucket/a/b/?endpoint=https://r2.example/&region=auto",
            "s3://bucket/a/b?endpoint=https://r2.example&region=auto",
        ),
        ("https://sync.example/ ", "https://sync.example"),
        ("http://[::1]:8787", "http://[::1]:8787"),
    ],
)
def test_an_address_has_one_form(typed, meant):
    assert canonical(typed) == canonical(meant) == meant


def test_an_endpoint_from_the_environment_becomes_part_of_the_address(monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", "https://r2.example")
    assert canonical("s3://bucket") == "s3://bucket?endpoint=https://r2.example"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "ftp://sync.example",
        "http://sync.example",
        "http://127.0.0.1.sync.example",
        "https://",
        "https://sync.example:port",
        "https://me:secret@sync.example",
        "s3://",
        "s3:/bucket",
        "me@laptop:carpeos",
        "s3://key:secret@bucket",
        "s3://bucket?endpoint=http://sync.example",
        "s3://bucket?secret=1",
    ],
)
def test_an_unusable_address_is_refused_without_quoting_it(typed):
    with pytest.raises(InvalidInput) as refused:
        canonical(typed)
    assert "secret" not in str(refused.value)


@pytest.mark.parametrize(
    "pasted",
    [f"\ufeff{WORD}\r\n", textwrap.fill(WORD, 40), f'{{"invite": "{WORD}"}}', f"Here it is: {WORD} and thanks"],
)
def test_an_invite_is_read_however_it_was_copied(pasted):
    assert Invite.decode(pasted) == INVITE


@given(at=st.integers(0, len(WORD) - 1), character=st.sampled_from("AQgw9_-"))
def test_a_mistyped_invite_is_never_read_as_another(at, character):
    if WORD[at] != character:
        with pytest.raises((InvalidInput, UpgradeNeeded)):
            Invite.decode(WORD[:at] + character + WORD[at + 1 :])


def test_a_folder_hides_unfinished_files_and_removes_the_abandoned(tmp_path):
    fresh, abandoned, anothers = (tmp_path / name for name in (f"tmp-{'a' * 16}", f"tmp-{'b' * 16}", "tmp-notes"))
    for path in (fresh, abandoned, anothers):
        path.write_bytes(b"x")
    for path in (abandoned, anothers):
        os.utime(path, (0, 0))
    blobs = FolderBlobStore(tmp_path)
    blobs.put("one", b"1")
    assert sorted(blobs.names("")) == ["one", "tmp-notes"]
    assert fresh.exists() and not abandoned.exists()


def test_a_folder_refuses_names_outside_it_and_objects_over_the_limit(tmp_path, monkeypatch):
    blobs = FolderBlobStore(tmp_path)
    with pytest.raises(InvalidInput):
        blobs.put("../outside", b"")
    blobs.put("large", b"12345")
    monkeypatch.setattr(limits, "MAX_BLOB_BYTES", 4)
    with pytest.raises(StorageUnavailable, match="limit"):
        blobs.get("large")


@pytest.fixture
def scripted_server(monkeypatch):
    """The address of a server that gives these answers in turn, and the answers that are left."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answers.pop(0)
            self.send_response(status)
            self.send_header("Location", "/elsewhere")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    monkeypatch.setattr(limits, "FIRST_PAUSE_SECONDS", 0)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", answers
        server.shutdown()


@pytest.fixture
def scripted(scripted_server):
    address, answers = scripted_server
    return worker.WorkerBlobStore(address, "token"), answers


@pytest.fixture
def scripted_s3(scripted_server, user_home, monkeypatch):
    address, answers = scripted_server
    for name, value in S3_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    return S3BlobStore("memory", endpoint=address, region="us-west-2"), answers


def s3_error(status, code):
    return status, f"<Error><Code>{code}</Code><Message>No.</Message></Error>".encode()


@pytest.mark.parametrize("client", ["scripted", "scripted_s3"])
def test_cloudflares_own_errors_are_tried_again(request, client):
    blobs, answers = request.getfixturevalue(client)
    answers += [(520, b"error code: 520"), (522, b"<html>Timed out</html>"), (524, b""), (200, b"data")]
    assert blobs.get("name") == b"data"
    answers += [(522, b"")] * limits.ATTEMPTS
    with pytest.raises(StorageUnavailable, match="522"):
        blobs.get("name")
    assert not answers


@pytest.mark.parametrize(
    ("status", "code", "error", "advice"),
    [
        (400, "ExpiredToken", Unauthorized, "expired"),
        (400, "InvalidRegionName", InvalidInput, "not in the region us-west-2"),
        (403, "RequestTimeTooSkewed", StorageUnavailable, "clock"),
        (403, "AccessDenied", Unauthorized, "must list, get, put and delete"),
    ],
)
def test_an_s3_refusal_names_its_cause(scripted_s3, status, code, error, advice):
    blobs, answers = scripted_s3
    answers += [s3_error(status, code)] * 2 * limits.ATTEMPTS
    with pytest.raises(error, match=advice):
        blobs.get("name")


@pytest.mark.parametrize(("status", "code", "is_clean"), [(501, "NotImplemented", True), (403, "AccessDenied", False)])
def test_a_store_without_versions_has_no_history_and_one_that_hides_them_may(scripted_s3, status, code, is_clean):
    blobs, answers = scripted_s3
    answers.append(s3_error(status, code))
    assert blobs.erase_history("packs/") is is_clean


def test_the_worker_client_tries_again_after_a_passing_failure(scripted):
    blobs, answers = scripted
    answers += [(503, b""), (429, b""), (200, b"data")]
    assert blobs.get("name") == b"data"


@pytest.mark.parametrize(
    "script",
    [
        [(500, b"")] * limits.ATTEMPTS,
        [(302, b"")],
        [(404, b"")],
        [(200, b"<html>Sign in to the network</html>")],
        [(200, b'{"names": ["a"], "more": true}')] * 2,
    ],
)
def test_a_server_that_is_no_worker_is_not_taken_for_an_empty_remote(scripted, script):
    blobs, answers = scripted
    answers += script
    with pytest.raises(StorageUnavailable):
        list(blobs.names(""))
    assert not answers
