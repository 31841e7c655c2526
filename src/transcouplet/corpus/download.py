"""Fetch pinned files from their URLs, or copy them from a mirror directory."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Self

import requests
from pydantic import Field, model_validator
from tenacity import RetryCallState, Retrying, retry_if_exception
from tqdm import tqdm
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from transcouplet.errors import InputError
from transcouplet.files import atomic_write, compute_sha256, copy_file
from transcouplet.messages import Message
from transcouplet.schema import StrictConfig

MAX_ATTEMPTS = 6
CONNECT_TIMEOUT_SECONDS = 5.0
READ_TIMEOUT_SECONDS = 20.0
TIMEOUT_DEADLINE_SECONDS = 40.0
INITIAL_BACKOFF_SECONDS = 1.0
MAX_BACKOFF_SECONDS = 120.0

RETRYABLE_STATUS_CODES = {408, 429, 500, 502, 503, 504}
CONNECTION_ERRORS = (
    requests.ConnectionError,
    requests.Timeout,
    requests.exceptions.ChunkedEncodingError,
)


class PinnedFile(StrictConfig):
    """A file's URL and the hash that pins its content."""

    url: str
    git_blob: str | None = Field(default=None, pattern="^[0-9a-f]{40}$")
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")

    @model_validator(mode="after")
    def _validate_hash_count(self) -> Self:
        if (self.git_blob is None) == (self.sha256 is None):
            raise InputError("download.hash_count", url=self.url)
        return self

    @property
    def expected_hash(self) -> str:
        return self.sha256 or self.git_blob or ""

    def matches_hash(self, path: Path) -> bool:
        """Whether the file at `path` is the pinned one."""
        if self.sha256:
            return compute_sha256(path) == self.sha256
        blob = b"blob %d\0" % path.stat().st_size + path.read_bytes()
        return hashlib.sha1(blob, usedforsecurity=False).hexdigest() == self.git_blob


class _ContentError(requests.RequestException):
    """The response is not the pinned file. `args[0]` is the cause."""


def fetch_files(
    sources: dict[str, PinnedFile], directory: Path, mirror: Path | None, cache_directory: Path
) -> list[str]:
    """Save each source at `directory / key`, and return the keys that differ from their hashes.

    Only a mirror's files may differ: a download that does is rejected. Completed downloads stay in
    `cache_directory` under their hashes, so that a rerun requests only the others.
    """
    if mirror is not None:
        _copy_from_mirror(list(sources), directory, mirror)
        return [key for key, source in sources.items() if not source.matches_hash(directory / key)]
    for key, source in sources.items():
        cached_path = cache_directory / source.expected_hash
        if not (cached_path.is_file() and source.matches_hash(cached_path)):
            _download_with_retries(source, cached_path, key)
        copy_file(cached_path, directory / key)
    return []


def _copy_from_mirror(keys: list[str], directory: Path, mirror: Path) -> None:
    if missing := [key for key in keys if not (mirror / key).is_file()]:
        code = "download.mirror_incomplete" if mirror.is_dir() else "download.mirror_missing"
        raise InputError(code, mirror=str(mirror), keys=", ".join(missing))
    for key in tqdm(keys, desc="Copying from the mirror", unit="file"):
        try:
            copy_file(mirror / key, directory / key)
        except OSError as error:
            raise InputError(
                "download.copy_failed", key=key, mirror=str(mirror), cause=_describe_error(error)
            ) from error


def _download_with_retries(source: PinnedFile, target: Path, key: str) -> None:
    retrying = Retrying(
        retry=retry_if_exception(_is_retryable),
        wait=_compute_backoff,
        stop=_should_stop,
        reraise=True,
    )
    try:
        retrying(_download_file, source, target, key)
    except OSError as error:
        cause = _describe_error(error)
        if (response := _get_error_response(error)) is not None and response.history:
            cause = Message("download.redirected", cause=cause, url=response.url)
        raise InputError("download.failed", url=source.url, cause=cause, key=key) from error


def _download_file(source: PinnedFile, target: Path, label: str) -> None:
    timeout = (CONNECT_TIMEOUT_SECONDS, READ_TIMEOUT_SECONDS)
    with (
        requests.get(source.url, stream=True, timeout=timeout) as response,
        atomic_write(target) as temporary_path,
    ):
        response.raise_for_status()
        encoded_size = response.raw.length_remaining  # before gzip decoding, like raw.tell()
        with (
            temporary_path.open("wb") as file,
            tqdm(desc=label, total=encoded_size, unit="B", unit_scale=True) as progress_bar,
        ):
            for chunk in response.iter_content(1 << 16):
                file.write(chunk)
                progress_bar.update(response.raw.tell() - progress_bar.n)
        if not source.matches_hash(temporary_path):
            is_html = b"<html" in temporary_path.read_bytes()[:1024].lower()
            if is_html or "html" in response.headers.get("Content-Type", ""):
                raise _ContentError(Message("download.html_response"), response=response)
            cause = Message("download.hash_mismatch", expected=source.expected_hash)
            raise _ContentError(cause, response=response)


def _get_error_response(error: BaseException | None) -> requests.Response | None:
    return error.response if isinstance(error, requests.RequestException) else None


def _is_retryable(error: BaseException) -> bool:
    response = _get_error_response(error)
    if response is None:
        return isinstance(error, CONNECTION_ERRORS)
    # CTAN redirects each request to a random mirror, and some mirrors are broken or stale.
    return bool(response.history) or response.status_code in RETRYABLE_STATUS_CODES


def _get_last_error(state: RetryCallState) -> BaseException | None:
    return state.outcome.exception() if state.outcome else None


def _compute_backoff(state: RetryCallState) -> float:
    backoff = INITIAL_BACKOFF_SECONDS * 2.0 ** (state.attempt_number - 1)
    if (response := _get_error_response(_get_last_error(state))) is not None:
        with suppress(InvalidHeader):
            backoff = Retry().get_retry_after(response.raw) or backoff
    return min(backoff, MAX_BACKOFF_SECONDS)


def _should_stop(state: RetryCallState) -> bool:
    # Each of a host's addresses times out in turn, so timeouts are bounded by elapsed time.
    # An interrupted transfer keeps all its attempts, however long it ran.
    is_timeout = isinstance(_get_last_error(state), requests.Timeout)
    is_overdue = (state.seconds_since_start or 0) > TIMEOUT_DEADLINE_SECONDS
    return state.attempt_number >= MAX_ATTEMPTS or (is_timeout and is_overdue)


def _describe_error(error: Exception) -> str:
    if isinstance(error, requests.HTTPError) and (response := error.response) is not None:
        return Message("download.http_status", status=response.status_code, reason=response.reason)
    if isinstance(error, requests.exceptions.SSLError):
        return Message("download.tls_error")
    if isinstance(error, requests.Timeout):
        return Message("download.timeout")
    if isinstance(error, CONNECTION_ERRORS):
        return Message("download.connection_error")
    if isinstance(error, _ContentError):
        cause: Message = error.args[0]
        return cause
    return getattr(error, "strerror", None) or str(error)
