"""From the address that a person gives to the remote that it names."""

import os
import re
from typing import TYPE_CHECKING
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from carpeos.errors import InvalidInput
from carpeos.ports import BlobStore
from carpeos_adapters.remotes.folder import FolderBlobStore
from carpeos_adapters.remotes.limits import checked_address

if TYPE_CHECKING:
    from carpeos_adapters.remotes.s3 import S3BlobStore

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
# `host:folder` and `s3:/bucket` would pass as folders here, which no other device shares. A drive has one letter.
_MEANT_ELSEWHERE = re.compile(r"[\w.@+-]{2,}:(?!//)")
_S3 = re.compile(r"(?i:s3)://(?P<bucket>[\w.-]+)(?:/(?P<folder>[^?]*))?(?:\?(?P<query>.*))?")
_S3_OPTIONS = frozenset({"endpoint", "region", "profile"})
_S3_FORM = "An S3 remote is written as s3://BUCKET[/FOLDER][?endpoint=URL&region=NAME&profile=NAME]."


def canonical(address: str) -> str:
    """The same remote, named so that the timer and other machines find it whatever their environment."""
    address = address.strip()
    scheme = _scheme_of(address)
    if scheme in ("http", "https"):
        return checked_address(address)
    if scheme == "s3":
        bucket, folder, options = _s3_parts(address)
        if endpoint := os.environ.get("AWS_ENDPOINT_URL_S3") or os.environ.get("AWS_ENDPOINT_URL"):
            options.setdefault("endpoint", endpoint)
        if "endpoint" in options:
            options["endpoint"] = checked_address(options["endpoint"])
        return f"s3://{bucket}/{folder}".rstrip("/") + (f"?{urlencode(options, safe=':/')}" if options else "")
    if scheme not in (None, "file") or not address or "\0" in address or _MEANT_ELSEWHERE.match(address):
        raise InvalidInput("A remote is a folder, s3://BUCKET/FOLDER, or a Worker's https:// address.")
    return os.path.abspath(os.path.expanduser(unquote(urlsplit(address).path) if scheme else address))


def is_folder(address: str) -> bool:
    return _scheme_of(address) is None


def needs_token(address: str) -> bool:
    return _scheme_of(address) in ("http", "https")


def open_remote(address: str, token: str | None = None) -> BlobStore:
    """`address` is canonical. The clients are slow to import, so only the one that is needed is."""
    if is_folder(address):
        return FolderBlobStore(address)
    if needs_token(address):
        from carpeos_adapters.remotes.worker import WorkerBlobStore

        if not token:
            raise InvalidInput("A Worker needs its token. Name the file that holds it with --credential-file.")
        return WorkerBlobStore(address, token)
    return _open_s3(address)


def erase_history(address: str, prefix: str) -> str | None:
    """Delete the old versions that the remote keeps under a prefix. Returns what may stay, in words for a receipt."""
    if is_folder(address):
        return "the version history or trash of whatever carries the remote folder"
    if needs_token(address) or _open_s3(address).erase_history(prefix):
        return None
    return (
        f"old versions of the packs in {address.partition('?')[0]}, if the bucket keeps versions: they are locked,"
        " or these credentials lack s3:ListBucketVersions or s3:DeleteObjectVersion"
    )


def _open_s3(address: str) -> "S3BlobStore":
    from carpeos_adapters.remotes.s3 import S3BlobStore

    bucket, folder, options = _s3_parts(address)
    return S3BlobStore(
        bucket, folder, endpoint=options.get("endpoint"), region=options.get("region"), profile=options.get("profile")
    )


def _scheme_of(address: str) -> str | None:
    found = _SCHEME.match(address)
    return found[1].lower() if found else None


def _s3_parts(address: str) -> tuple[str, str, dict[str, str]]:
    found = _S3.fullmatch(address)
    options = dict(parse_qsl(found["query"] or "")) if found else {}
    if not found or not _S3_OPTIONS.issuperset(options):
        raise InvalidInput(_S3_FORM)
    return found["bucket"], (found["folder"] or "").strip("/"), options
