import gzip
import hashlib
import socket
import threading
import time
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from transcouplet.corpus import download
from transcouplet.corpus.download import PinnedFile
from transcouplet.errors import InputError

BODY = b"hello\n"
BLOB = "ce013625030ba8dba906f756967f9e9ca394464a"  # echo hello | git hash-object --stdin
KEY = "couplet/train/in.txt"


def make_response(status=200, body=BODY, headers=(), length=None, stall_seconds=0):
    def send_response(handler):
        handler.send_response(status)
        for name, value in {"Content-Length": length or len(body), **dict(headers)}.items():
            handler.send_header(name, str(value))
        handler.end_headers()
        handler.wfile.write(body)
        time.sleep(stall_seconds)

    return send_response


class ScriptedHandler(BaseHTTPRequestHandler):
    """Sends `server.responses` in order, and then repeats the last one."""

    def do_GET(self):
        responses, paths = self.server.responses, self.server.paths
        paths.append(self.path)
        responses[min(len(paths), len(responses)) - 1](self)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def short_timeouts(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "INITIAL_BACKOFF_SECONDS", 0.001)
    monkeypatch.setattr(download, "READ_TIMEOUT_SECONDS", 0.5)


@pytest.fixture
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), ScriptedHandler) as server:
        server.responses, server.paths = [make_response()], []
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        server.sources = {KEY: PinnedFile(url=server.url, git_blob=BLOB)}
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def cache_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def fetch_files(cache_directory):
    return partial(download.fetch_files, cache_directory=cache_directory)


def read_files(directory):
    return {path: path.read_bytes() for path in directory.rglob("*") if path.is_file()}


def test_fetch_files_accepts_either_hash_and_prints_progress_to_stderr(
    fetch_files, server, tmp_path, capsys
):
    font = PinnedFile(url=server.url, sha256=hashlib.sha256(BODY).hexdigest())
    assert fetch_files({**server.sources, "font": font}, tmp_path, None) == []
    assert read_files(tmp_path) == {tmp_path / KEY: BODY, tmp_path / "font": BODY}
    out, err = capsys.readouterr()
    assert not out and f"{KEY}: 100%" in err


@pytest.mark.parametrize("pins", [{}, {"git_blob": BLOB, "sha256": "0" * 64}, {"sha256": BLOB}])
def test_pinned_file_is_rejected_without_exactly_one_valid_hash(pins):
    with pytest.raises(ValidationError, match="sha256"):
        PinnedFile(url="unused", **pins)


REDIRECT = make_response(302, headers={"Location": "/moved"})
TRANSIENT_FAILURES = {
    "no response": lambda handler: None,
    "timeout": lambda handler: time.sleep(1),
    "dropped": make_response(body=b"he", length=6),
    "stalled": make_response(body=b"he", length=6, stall_seconds=1),
    "unavailable": make_response(503),
    "malformed Retry-After": make_response(429, headers={"Retry-After": "soon"}),
    "redirect": REDIRECT,
}


@pytest.mark.parametrize("failure", TRANSIENT_FAILURES)
def test_fetch_files_succeeds_after_transient_failure(fetch_files, server, tmp_path, failure):
    server.responses = [TRANSIENT_FAILURES[failure], make_response()]
    fetch_files(server.sources, tmp_path, None)
    assert read_files(tmp_path) == {tmp_path / KEY: BODY}
    assert len(server.paths) >= 2


def test_fetch_files_hashes_decoded_content_when_response_is_gzipped(fetch_files, server, tmp_path):
    server.responses = [
        make_response(body=gzip.compress(BODY), headers={"Content-Encoding": "gzip"})
    ]
    fetch_files(server.sources, tmp_path, None)
    assert read_files(tmp_path) == {tmp_path / KEY: BODY}


@pytest.mark.parametrize("status", [429, 503])
def test_fetch_files_follows_retry_after_up_to_max_backoff(
    fetch_files, server, tmp_path, monkeypatch, status
):
    monkeypatch.setattr(download, "MAX_BACKOFF_SECONDS", 0.3)
    server.responses = [make_response(status, headers={"Retry-After": 60}), make_response()]
    sleep_durations = []
    monkeypatch.setattr("tenacity.nap.time", SimpleNamespace(sleep=sleep_durations.append))
    fetch_files(server.sources, tmp_path, None)
    assert sleep_durations == [0.3]


@pytest.mark.parametrize(
    ("failure", "cause", "request_count"),
    [
        (make_response(body=b"other\n"), "hash differs", 1),
        (make_response(404), "404 Not Found", 1),
        (make_response(body=b"<!doctype html><HTML>Sign in"), "HTML page", 1),
        (make_response(503), "503", download.MAX_ATTEMPTS),
        (make_response(body=b"he", length=6), "dropped", download.MAX_ATTEMPTS),
    ],
)
def test_fetch_files_names_cause_and_leaves_no_file_on_permanent_failure(
    fetch_files, server, tmp_path, failure, cause, request_count
):
    server.responses = [failure]
    with pytest.raises(InputError, match=f"{cause}.*`mirror`.*{KEY}"):
        fetch_files(server.sources, tmp_path, None)
    assert read_files(tmp_path) == {}
    assert len(server.paths) == request_count


def test_fetch_files_suggests_mirror_when_connection_is_refused(fetch_files, tmp_path):
    with socket.socket() as unlistened_socket:
        unlistened_socket.bind(("127.0.0.1", 0))
        source = PinnedFile(
            url=f"http://127.0.0.1:{unlistened_socket.getsockname()[1]}/", git_blob=BLOB
        )
        with pytest.raises(InputError, match=r"connection failed.*`mirror`"):
            fetch_files({KEY: source}, tmp_path, None)


def test_fetch_files_stops_retrying_timeouts_after_deadline(
    fetch_files, server, tmp_path, monkeypatch
):
    monkeypatch.setattr(download, "TIMEOUT_DEADLINE_SECONDS", 0.1)
    server.responses = [TRANSIENT_FAILURES["timeout"]]
    with pytest.raises(InputError, match="timed out"):
        fetch_files(server.sources, tmp_path, None)
    assert len(server.paths) == 1


def test_fetch_files_copies_mirror_and_returns_mismatched_keys(fetch_files, server, tmp_path):
    (tmp_path / "same").write_bytes(BODY)
    (tmp_path / "other").write_bytes(b"other")
    sources = dict.fromkeys(["same", "other"], server.sources[KEY])
    raw = tmp_path / "raw"
    assert fetch_files(sources, raw, tmp_path) == ["other"]
    assert read_files(raw) == {raw / "same": BODY, raw / "other": b"other"}
    assert server.paths == []


@pytest.mark.parametrize(("mirror", "cause"), [(".", "lacks"), ("absent", "does not exist")])
def test_fetch_files_copies_nothing_when_mirror_is_incomplete(
    fetch_files, server, tmp_path, mirror, cause
):
    (tmp_path / "there").write_bytes(BODY)
    with pytest.raises(InputError, match=f"`mirror`.*{cause}.*{KEY}"):
        fetch_files(
            {"there": server.sources[KEY], **server.sources}, tmp_path / "raw", tmp_path / mirror
        )
    assert not (tmp_path / "raw").exists()
    assert server.paths == []


@pytest.mark.parametrize(
    "failure",
    [
        make_response(403),
        make_response(404),
        make_response(body=b"<html>Not found"),
        make_response(body=b"stale"),
    ],
)
def test_fetch_files_retries_original_url_when_redirect_target_is_broken(
    fetch_files, server, tmp_path, failure
):
    server.responses = [REDIRECT, failure, REDIRECT, make_response()]
    fetch_files(server.sources, tmp_path, None)
    assert read_files(tmp_path) == {tmp_path / KEY: BODY}
    assert server.paths == ["/file", "/moved"] * 2


def test_fetch_files_names_redirect_target_when_every_attempt_fails(fetch_files, server, tmp_path):
    server.responses = [REDIRECT, make_response(404)] * download.MAX_ATTEMPTS
    with pytest.raises(InputError, match=r"404 Not Found, after a redirect to \S+/moved"):
        fetch_files(server.sources, tmp_path, None)
    assert len(server.paths) == 2 * download.MAX_ATTEMPTS


def test_fetch_files_requests_only_unfinished_files_on_rerun(fetch_files, server, tmp_path):
    font = PinnedFile(url=f"{server.url}.otf", sha256=hashlib.sha256(b"font").hexdigest())
    sources = {**server.sources, "font": font}
    server.responses = [make_response(), make_response(404), make_response(body=b"font")]
    with pytest.raises(InputError, match="404"):
        fetch_files(sources, tmp_path / "failed", None)
    raw = tmp_path / "raw"
    fetch_files(sources, raw, None)
    assert read_files(raw) == {raw / KEY: BODY, raw / "font": b"font"}
    assert server.paths == ["/file", "/file.otf", "/file.otf"]


def test_fetch_files_downloads_again_when_cached_file_is_corrupt(
    fetch_files, cache_directory, server, tmp_path
):
    (cache_directory / BLOB).write_bytes(b"hel")
    fetch_files(server.sources, tmp_path, None)
    assert read_files(tmp_path) == {tmp_path / KEY: BODY}
