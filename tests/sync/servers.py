"""Real servers on loopback: SeaweedFS for S3, and Cloudflare's runtime, through Miniflare, for the Worker."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import time
import tomllib
from contextlib import ExitStack, contextmanager
from pathlib import Path

import boto3
import pytest
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

TOKEN = "test-token-" + "0" * 32
WORKER_LIMIT = 6_000_000
BUCKET = "memory"
S3_ENVIRONMENT = {
    "AWS_ACCESS_KEY_ID": "test-access-key",
    "AWS_SECRET_ACCESS_KEY": "test-secret-key",
    "AWS_EC2_METADATA_DISABLED": "true",
}
READER_KEY = "test-reader-key"
_START_SECONDS = 120


def free_ports(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in listeners]


@contextmanager
def _running(command, folder, **options):
    with (folder / "server.log").open("wb") as log:
        options = {"stdout": log, "stderr": log, "cwd": folder, "start_new_session": True} | options
        with subprocess.Popen(command, **options) as server:
            try:
                yield server
            finally:
                os.killpg(server.pid, 9)


@contextmanager
def s3_server(folder):
    if not shutil.which("weed"):
        pytest.fail("SeaweedFS's `weed` is not on PATH. `make test-remotes` installs it.")
    key, secret = S3_ENVIRONMENT["AWS_ACCESS_KEY_ID"], S3_ENVIRONMENT["AWS_SECRET_ACCESS_KEY"]
    identity = {"name": "test", "credentials": [{"accessKey": key, "secretKey": secret}], "actions": ["Admin"]}
    reader = {
        "name": "reader",
        "credentials": [{"accessKey": READER_KEY, "secretKey": secret}],
        "actions": ["Read", "List"],
    }
    (folder / "s3.json").write_text(json.dumps({"identities": [identity, reader]}))
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    command = [
        *("weed", "server", f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-s3", f"-s3.config={folder / 's3.json'}", "-s3.ip.bind=127.0.0.1", "-s3.port.iceberg=0"),
        *("-master.volumeSizeLimitMB=64", "-volume.max=32", "-volume.minFreeSpace=0"),
        *(f"{name}={port}" for name, port in zip(names, ports, strict=True)),
    ]
    endpoint = f"http://127.0.0.1:{ports[0]}"
    client = boto3.client(
        "s3",
        endpoint_url=endpoint,
        region_name="us-east-1",
        aws_access_key_id=key,
        aws_secret_access_key=secret,
        config=Config(retries={"total_max_attempts": 1}),
    )
    with _running(command, folder) as server:
        _make_bucket(client, server, folder)
        yield endpoint


def _make_bucket(client, server, folder):
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket=BUCKET)
            client.put_object(Bucket=BUCKET, Key="ready", Body=b"ready")
            return
        except (BotoCoreError, ClientError):
            time.sleep(0.3)
    pytest.fail(f"SeaweedFS did not start: {(folder / 'server.log').read_text()[-2000:]}")


@contextmanager
def worker_server(folder):
    if not os.environ.get("MINIFLARE"):
        pytest.fail("MINIFLARE must name the npm prefix that holds miniflare. `make test-remotes` installs it.")
    example = Path(__file__).parents[2] / "examples" / "worker"
    config = tomllib.loads((example / "wrangler.toml").read_text())
    options = {
        "scriptPath": str(example / config["main"]),
        "modulesRoot": str(example),
        "compatibilityDate": config["compatibility_date"],
        "d1Databases": [each["binding"] for each in config["d1_databases"]],
        "r2Buckets": [each["binding"] for each in config["r2_buckets"]],
        "bindings": {"TOKEN_SHA256": hashlib.sha256(TOKEN.encode()).hexdigest(), "MAX_OBJECT_BYTES": str(WORKER_LIMIT)},
    }
    command = ["node", Path(__file__).with_name("miniflare.cjs"), json.dumps(options), example / "schema.sql"]
    modules = Path(os.environ["MINIFLARE"]).resolve() / "node_modules"
    environment = os.environ | {"NODE_PATH": str(modules), "TMPDIR": str(folder)}
    with _running(command, folder, stdout=subprocess.PIPE, env=environment) as server:
        url = server.stdout.readline().decode().strip()
        assert url, f"Miniflare did not start: {(folder / 'server.log').read_text()[-2000:]}"
        yield url.rstrip("/")
