"""A remote in an S3-compatible store, with the AWS SDK's usual credentials."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError, NoCredentialsError

from carpeos.errors import CarpeOSError, StorageUnavailable, Unauthorized
from carpeos_adapters.remotes.limits import ATTEMPTS, CHUNK_BYTES, TIMEOUT_SECONDS, checked_name, read_bounded

_CONFIG = Config(
    connect_timeout=TIMEOUT_SECONDS / 3,
    read_timeout=TIMEOUT_SECONDS,
    retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
    # Not every compatible store knows the newer checksums, and a pack's name is a checksum already.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class S3BlobStore:
    def __init__(
        self,
        bucket: str,
        folder: str = "",
        *,
        endpoint: str | None = None,
        region: str | None = None,
        profile: str | None = None,
        page_size: int = 1000,
    ) -> None:
        self._bucket = bucket
        self._folder = f"{folder.strip('/')}/".lstrip("/")
        self._page_size = page_size
        with self._translated():
            session = boto3.Session(profile_name=profile, region_name=region)
            self._client = session.client("s3", endpoint_url=endpoint, config=_CONFIG)

    def put(self, name: str, data: bytes) -> None:
        with self._translated():
            self._client.put_object(Bucket=self._bucket, Key=self._key(name), Body=data)

    def get(self, name: str) -> bytes | None:
        with self._translated():
            try:
                body = self._client.get_object(Bucket=self._bucket, Key=self._key(name))["Body"]
            except self._client.exceptions.NoSuchKey:
                return None
            with closing(body):
                return read_bounded(body.iter_chunks(CHUNK_BYTES))

    def names(self, prefix: str) -> Iterator[str]:
        with self._translated():
            pages = self._client.get_paginator("list_objects_v2").paginate(
                Bucket=self._bucket, Prefix=self._folder + prefix, PaginationConfig={"PageSize": self._page_size}
            )
            for page in pages:
                yield from (each["Key"].removeprefix(self._folder) for each in page.get("Contents", ()))

    def delete(self, name: str) -> None:
        with self._translated():
            self._client.delete_object(Bucket=self._bucket, Key=self._key(name))

    def _key(self, name: str) -> str:
        return self._folder + checked_name(name)

    @contextmanager
    def _translated(self) -> Iterator[None]:
        try:
            yield
        except NoCredentialsError as error:
            raise Unauthorized(
                "No S3 credentials were found. Put them in ~/.aws/credentials, where the timer finds them too,"
                " or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY."
            ) from error
        except ClientError as error:
            raise self._refusal(error) from error
        except BotoCoreError as error:
            raise StorageUnavailable(f"Cannot reach bucket {self._bucket}: {error}. Nothing was lost.") from error

    def _refusal(self, error: ClientError) -> CarpeOSError:
        code = error.response.get("Error", {}).get("Code")
        if error.response.get("ResponseMetadata", {}).get("HTTPStatusCode") in (401, 403):
            return Unauthorized(
                f"Bucket {self._bucket} refused the credentials ({code!a}). They must list, get, put and delete."
            )
        if code == "NoSuchBucket":
            return StorageUnavailable(f"There is no bucket {self._bucket}. Create it, and try again.")
        return StorageUnavailable(f"Bucket {self._bucket} answered {code!a}. Nothing was lost; try again later.")
