"""A remote in an S3-compatible store, with the AWS SDK's usual credentials."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import (
    BotoCoreError,
    ClientError,
    NoCredentialsError,
    ProfileNotFound,
    SSOError,
    TokenRetrievalError,
)

from carpeos.errors import CarpeOSError, InvalidInput, StorageUnavailable, Unauthorized
from carpeos_adapters.remotes.limits import (
    ATTEMPTS,
    CHUNK_BYTES,
    PASSING_STATUSES,
    TIMEOUT_SECONDS,
    checked_name,
    pause_after,
    read_bounded,
)

_CONFIG = Config(
    connect_timeout=TIMEOUT_SECONDS / 3,
    read_timeout=TIMEOUT_SECONDS,
    retries={"mode": "standard", "total_max_attempts": ATTEMPTS},
    # Not every compatible store knows the newer checksums, and a pack's name is a checksum already.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)
_EXPIRED = ("ExpiredToken", "InvalidToken", "TokenRefreshRequired")
_WRONG_REGION = (
    *("InvalidRegionName", "InvalidRegion", "AuthorizationHeaderMalformed"),
    *("PermanentRedirect", "IllegalLocationConstraintException"),
)
_RENEW = "Renew them, as with `aws sso login`, and replace any AWS_SESSION_TOKEN."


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
        self._client.meta.events.register("needs-retry.s3", _pause_before_retry)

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
            for page in self._pages("list_objects_v2", prefix):
                yield from (each["Key"].removeprefix(self._folder) for each in page.get("Contents", ()))

    def delete(self, name: str) -> None:
        with self._translated():
            answer = self._client.delete_object(Bucket=self._bucket, Key=self._key(name))
        if answer.get("DeleteMarker") or answer.get("VersionId"):
            self.erase_history(name)

    def erase_history(self, prefix: str) -> bool:
        """Delete what a versioned bucket keeps of deleted and replaced objects. False when that is not permitted."""
        with self._translated():
            try:
                pages = list(self._pages("list_object_versions", prefix))
                old = [each for page in pages for each in page.get("Versions", ()) if not each["IsLatest"]]
                # The markers go last: without its marker, an old version would be current again.
                for each in (*old, *(marker for page in pages for marker in page.get("DeleteMarkers", ()))):
                    self._client.delete_object(Bucket=self._bucket, Key=each["Key"], VersionId=each["VersionId"])
            except ClientError as error:
                if _status_of(error) in PASSING_STATUSES:
                    raise
                # A store that does not implement versions, such as R2, keeps none.
                return error.operation_name == "ListObjectVersions" and _status_of(error) == 501
        return True

    def _pages(self, listing: str, prefix: str) -> Iterator[dict[str, Any]]:
        yield from self._client.get_paginator(listing).paginate(
            Bucket=self._bucket, Prefix=self._folder + prefix, PaginationConfig={"PageSize": self._page_size}
        )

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
        except (SSOError, TokenRetrievalError) as error:
            raise Unauthorized(f"The S3 credentials have expired. {_RENEW}") from error
        except ProfileNotFound as error:
            raise InvalidInput(f"{error}. Check AWS_PROFILE, and `profile=` in the remote's address.") from error
        except ClientError as error:
            raise self._refusal(error) from error
        except BotoCoreError as error:
            raise StorageUnavailable(f"Cannot reach bucket {self._bucket}: {error}. Nothing was lost.") from error

    def _refusal(self, error: ClientError) -> CarpeOSError:
        code = error.response.get("Error", {}).get("Code")
        if code in _EXPIRED:
            return Unauthorized(f"The credentials for bucket {self._bucket} have expired ({code}). {_RENEW}")
        if code == "RequestTimeTooSkewed":
            return StorageUnavailable(f"Bucket {self._bucket} says that this machine's clock is wrong. Set it right.")
        if code in _WRONG_REGION:
            return InvalidInput(
                f"Bucket {self._bucket} is not in the region {self._client.meta.region_name} ({code})."
                " Name its own in the remote's address, as in s3://BUCKET?region=NAME. Cloudflare R2's is `auto`."
            )
        if _status_of(error) in (401, 403):
            return Unauthorized(
                f"Bucket {self._bucket} refused the credentials ({code!a}). They must list, get, put and delete."
            )
        if code == "NoSuchBucket":
            return StorageUnavailable(f"There is no bucket {self._bucket}. Create it, and try again.")
        return StorageUnavailable(f"Bucket {self._bucket} answered {code!a}. Nothing was lost; try again later.")


def _status_of(error: ClientError) -> int:
    return int(error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0))


def _pause_before_retry(response: Any, attempts: int, **_: object) -> float | None:
    """For the statuses that the SDK does not know as passing. None leaves the decision to it."""
    is_passing = response is not None and response[0].status_code in PASSING_STATUSES
    return pause_after(attempts) if is_passing and attempts < ATTEMPTS else None
