"""The server under slow jobs, failures and clients that misbehave, with a stub for the model."""

import json
import mimetypes
import re
import signal
from concurrent.futures import CancelledError
from threading import Event

import httpx
import pytest

from tests.app.servers import (
    TIMEOUT_SECONDS,
    send_raw_request,
    start_server_process,
    start_server_thread,
)
from transcouplet import InputError
from transcouplet.app import http_errors
from transcouplet.app.commands.serve import open_listener
from transcouplet.app.server import create_app
from transcouplet.inference.checkpoint import step_callback

UPPER, REUSING = "春风送暖千山绿", "细雨迎春万户红"
LONG_WRITE = {"line": "，".join([UPPER] * 25), "n": 50}
EXPENSIVE_REQUESTS = [
    ("/api/write", LONG_WRITE),
    ("/api/write", {"line": UPPER, "n": 50}),
    ("/api/compose", {"occasion": "wedding"}),
    ("/api/scroll", {"upper": UPPER, "lower": REUSING}),
    ("/api/check", {"upper": UPPER, "lower": REUSING, "suggest": True}),
]


class StubWriter:
    """Answers `n=1` at once with no answers. Any other job runs until it is aborted."""

    def __init__(self, error=None):
        self.error, self.started, self.aborted = error, Event(), Event()

    def answer(self, requests):
        if self.error:
            raise self.error
        return [[] if request.n == 1 else self.run_until_aborted() for request in requests]

    def run_until_aborted(self, **options):
        self.started.set()
        try:
            while not self.aborted.wait(0.001):
                step_callback.get()()
        except CancelledError:
            self.aborted.set()
            raise

    compose = scroll = suggest = run_until_aborted


def post(url, path, body, **headers):
    return httpx.post(url + path, json=body, headers=headers, trust_env=False, timeout=30)


@pytest.mark.parametrize(("path", "body"), EXPENSIVE_REQUESTS)
def test_server_answers_short_request_beside_expensive_one_and_aborts_on_disconnect(path, body):
    with start_server_thread(create_app(writer := StubWriter())) as url:
        with send_raw_request(url, path, json.dumps(body).encode()):
            assert writer.started.wait(TIMEOUT_SECONDS)
            assert post(url, "/api/write", {"line": UPPER}).status_code == 200
            assert not writer.aborted.is_set()
        assert writer.aborted.wait(TIMEOUT_SECONDS)


def test_server_returns_503_when_queue_is_full():
    with start_server_thread(create_app(StubWriter(), queue_depth=0)) as url:
        response = post(url, "/api/write", {"line": UPPER})
    assert (response.status_code, response.json()["code"]) == (503, "app.queue_full")
    assert response.headers["Retry-After"] == "1"


@pytest.mark.parametrize(
    ("error", "expected_status", "expected_code"),
    [
        (MemoryError(), 503, "runtime.out_of_memory"),
        (RuntimeError("std::bad_alloc"), 503, "runtime.out_of_memory"),
        (InputError("app.write_arguments"), 422, "app.write_arguments"),
        (KeyError("secret"), 500, "app.internal_error"),
    ],
)
def test_server_reports_failed_job_and_keeps_serving(error, expected_status, expected_code):
    with start_server_thread(create_app(writer := StubWriter(error))) as url:
        response = post(url, "/api/write", {"line": UPPER}, **{"Accept-Language": "zh"})
        writer.error = None
        assert post(url, "/api/write", {"line": UPPER}).status_code == 200
    assert (response.status_code, response.json()["code"]) == (expected_status, expected_code)
    assert response.json()["detail"].endswith("。") and "secret" not in response.text


def test_server_times_out_incomplete_body_with_408(monkeypatch):
    monkeypatch.setattr(http_errors, "BODY_TIMEOUT_SECONDS", 0.05)
    with (
        start_server_thread(create_app(StubWriter())) as url,
        send_raw_request(url, "/api/write", b'{"line": ""}', missing_byte_count=3) as connection,
        connection.makefile("rb") as stream,
    ):
        response = stream.read()  # until the server closes the connection
    assert response.startswith(b"HTTP/1.1 408") and b"app.body_timeout" in response


def test_server_does_not_time_out_job_after_complete_body(monkeypatch):
    monkeypatch.setattr(http_errors, "BODY_TIMEOUT_SECONDS", 0.2)
    with (
        start_server_thread(create_app(writer := StubWriter())) as url,
        send_raw_request(url, "/api/write", json.dumps(LONG_WRITE).encode()),
    ):
        assert writer.started.wait(TIMEOUT_SECONDS)
        assert not writer.aborted.wait(0.4)


@pytest.mark.slow
@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_serve_exits_on_signal_despite_incomplete_body_and_long_jobs(signal_number):
    with start_server_process() as (process, url):
        body = json.dumps(LONG_WRITE).encode()
        connections = [send_raw_request(url, "/api/write", body) for _ in range(20)]
        connections.append(send_raw_request(url, "/api/write", body, missing_byte_count=3))
        assert post(url, "/api/write", {"line": UPPER}).status_code == 200
        process.send_signal(signal_number)
        _, errors = process.communicate(timeout=TIMEOUT_SECONDS)
        responses = [connection.recv(12) for connection in connections]
        for connection in connections:
            connection.close()
    # Without the shutdown timeout, these would be 200 and 408.
    assert responses[-2:] == [b"HTTP/1.1 503"] * 2
    assert process.returncode in (-signal.SIGTERM, 130) and "Traceback" not in errors


def test_server_sets_media_types_when_system_table_is_wrong():
    expected = {"js": "text/javascript", "css": "text/css", "svg": "image/svg+xml"}
    for extension in [*expected, "html"]:
        mimetypes.add_type("text/plain", f".{extension}")
    with (
        start_server_thread(create_app(StubWriter())) as url,
        httpx.Client(base_url=url, trust_env=False) as client,
    ):
        page = client.get("/")
        paths = re.findall(r'(?:src|href)="\.?/?(static/[^"]+)"', page.text)
        actual = {
            (path.rpartition(".")[2], client.get(path).headers["Content-Type"].partition(";")[0])
            for path in paths
        }
    assert page.headers["Content-Type"].startswith("text/html")
    assert actual == set(expected.items())


def test_serve_reports_port_in_use(get_cli_error):
    with open_listener("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
        assert "in use" in get_cli_error("serve", "--port", port)
        assert "占用" in get_cli_error("serve", "--port", port, "--lang", "zh")
