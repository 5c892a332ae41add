"""One contract and one story, on each kind of remote."""

import json
import uuid
from functools import cache

import boto3
import httpx
import pytest

from carpeos.conformance import Adapters, checks
from carpeos.errors import InvalidInput, StorageUnavailable, Unauthorized
from carpeos_adapters.remotes.addresses import erase_history, open_remote
from carpeos_adapters.remotes.s3 import S3BlobStore
from carpeos_adapters.remotes.worker import WorkerBlobStore
from tests.support import Machine, files_holding, open_zone, statements
from tests.sync.servers import BUCKET, READER_KEY, S3_ENVIRONMENT, TOKEN, WORKER_LIMIT, s3_server, worker_server

needs_servers = pytest.mark.remotes
CENTS = "Prices are stored in cents."


@pytest.fixture(scope="module")
def s3_endpoint(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def worker_url(tmp_path_factory):
    with worker_server(tmp_path_factory.mktemp("worker")) as url:
        yield url


@pytest.fixture(autouse=True)
def s3_credentials(user_home, monkeypatch):
    for name, value in S3_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(params=["folder", pytest.param("s3", marks=needs_servers), pytest.param("worker", marks=needs_servers)])
def empty_remote(request, tmp_path):
    """Gives the address of a remote that holds nothing."""

    def folder():
        (path := tmp_path / uuid.uuid4().hex).mkdir()
        return str(path)

    def s3():
        return f"s3://{BUCKET}/{uuid.uuid4().hex}?endpoint={request.getfixturevalue('s3_endpoint')}"

    def worker():
        blobs = WorkerBlobStore(url := request.getfixturevalue("worker_url"), TOKEN)
        for name in list(blobs.names("")):
            blobs.delete(name)
        return url

    return {"folder": folder, "s3": s3, "worker": worker}[request.param]


def test_the_contract_holds(empty_remote):
    for check in checks(Adapters(blobs=cache(lambda _: open_remote(empty_remote(), TOKEN))), examples=4):
        check()


def test_two_machines_share_survive_damage_and_forget(empty_remote, tmp_path):
    address, token_file = empty_remote(), tmp_path / "token"
    token_file.touch(0o600)
    token_file.write_text(f"{TOKEN}\n")
    blobs, desktop, laptop = open_remote(address, TOKEN), Machine(tmp_path / "desktop"), Machine(tmp_path / "laptop")

    def on_remote():
        return {name: blobs.get(name) for name in blobs.names("")}

    def found(needle):
        on_disk = files_holding(desktop.home, needle) + files_holding(laptop.home, needle)
        return {path.name for path in on_disk} | {"remote" for data in on_remote().values() if needle in data}

    desktop.types("We decided to name the ledger service Quokkazephyr.")
    laptop.ask("remember", CENTS)
    invite = desktop.ask("sync", "init", "--remote", address, "--credential-file", token_file)["invite"]
    laptop.ask("sync", "join", stdin=invite.encode())
    before = on_remote()
    assert desktop.ask("sync", "push")["pushed"] == 3

    ((name, whole),) = on_remote().items() - before.items()
    blobs.put(name, whole[: len(whole) // 2])
    damaged = laptop.run("sync", "once", "--json")
    assert damaged.returncode == 1 and name.rpartition("/")[2] in json.loads(damaged.stdout)["error"]["message"]
    blobs.put(name, whole)
    assert (laptop.ask("sync", "pull")["pulled"], desktop.ask("sync", "cycle")["pulled"]) == (3, 3)
    assert not found(b"Quokkazephyr") | found(b"acme/shop") | found(TOKEN.encode())

    zone = open_zone(laptop.home)
    keys = [
        each.wrapped_key for each in zone.memory.replica().entries() if b"Quokka" in (zone.vault.open(each)[1] or b"")
    ]
    assert [found(key) for key in keys] == [{"events.duckdb", "remote"}] * 2
    assert laptop.ask("forget", "--matching", "quokkazephyr", "--yes")["remote"] == "erased"
    desktop.ask("sync", "once")
    assert [found(key) for key in keys] == [set(), set()]
    for machine in (desktop, laptop):
        with machine.open() as memory:
            assert statements(memory.list()) == [CENTS] and not memory.verify().problems


@needs_servers
def test_listings_are_followed_through_their_pages(s3_endpoint, worker_url):
    names = [f"paged/{number}" for number in range(5)]
    for blobs in (
        S3BlobStore(BUCKET, endpoint=s3_endpoint, page_size=2),
        WorkerBlobStore(worker_url, TOKEN, page_size=2),
    ):
        for name in (*names, "pagedx"):
            blobs.put(name, b"x")
        assert sorted(blobs.names("paged/")) == names


@needs_servers
def test_a_versioned_bucket_keeps_nothing_of_what_was_deleted(s3_endpoint, monkeypatch):
    client, address = boto3.client("s3", endpoint_url=s3_endpoint), f"s3://versioned/mine?endpoint={s3_endpoint}"
    client.create_bucket(Bucket="versioned")
    client.put_bucket_versioning(Bucket="versioned", VersioningConfiguration={"Status": "Enabled"})

    def versions():
        listed = client.list_object_versions(Bucket="versioned")
        return sorted(each["Key"] for kind in ("Versions", "DeleteMarkers") for each in listed.get(kind, ()))

    blobs = open_remote(address)
    for name in ("packs/erased", "packs/erased", "packs/erased-not", "packs/merged", "other"):
        blobs.put(name, b"words")
    blobs.delete("packs/erased")
    assert versions() == ["mine/other", "mine/packs/erased-not", "mine/packs/merged"]

    # As the last release deleted, leaving the versions.
    for key in ("mine/packs/merged", "mine/other"):
        client.delete_object(Bucket="versioned", Key=key)
    with monkeypatch.context() as reading:
        reading.setenv("AWS_ACCESS_KEY_ID", READER_KEY)
        assert "old versions of the packs in s3://versioned/mine," in erase_history(address, "packs/")
    assert erase_history(address, "packs/") is None
    assert versions() == ["mine/other", "mine/other", "mine/packs/erased-not"]
    assert list(blobs.names("")) == ["packs/erased-not"]


@needs_servers
def test_s3_says_what_is_wrong(s3_endpoint, monkeypatch):
    with pytest.raises(StorageUnavailable, match="no bucket"):
        list(S3BlobStore("missing", endpoint=s3_endpoint).names(""))
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(Unauthorized, match="refused the credentials"):
        S3BlobStore(BUCKET, endpoint=s3_endpoint).get("ready")
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    with pytest.raises(Unauthorized, match="No S3 credentials"):
        S3BlobStore(BUCKET, endpoint=s3_endpoint).get("ready")


@needs_servers
@pytest.mark.parametrize("method", ["GET", "PUT", "DELETE"])
def test_the_worker_does_nothing_without_its_token(worker_url, method):
    blobs = WorkerBlobStore(worker_url, TOKEN)
    blobs.put("kept", b"as it was")
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": TOKEN}):
        assert (
            httpx.request(method, f"{worker_url}/v1/objects/kept", headers=headers, trust_env=False).status_code == 401
        )
    with pytest.raises(Unauthorized):
        list(WorkerBlobStore(worker_url, "wrong").names(""))
    assert blobs.get("kept") == b"as it was"


@needs_servers
def test_the_worker_refuses_an_object_over_its_limit(worker_url):
    blobs = WorkerBlobStore(worker_url, TOKEN)
    with pytest.raises(InvalidInput, match="too large"):
        blobs.put("large", bytes(WORKER_LIMIT + 1))
    assert blobs.get("large") is None
