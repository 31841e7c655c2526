"""Servers on loopback for the tests, as a subprocess or on a thread."""

import re
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import uvicorn

from transcouplet.app.commands.serve import open_listener

TIMEOUT_SECONDS = 30


@contextmanager
def start_server_process(program=(sys.executable, "-m", "transcouplet.app"), **options):
    """Yield the process and its URL."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen([*program, "serve", "--port", "0"], **pipes, **options) as process:
        try:
            first_row = process.stderr.readline()
            match = re.search(r"http://127\.0\.0\.1:\d+", first_row)
            assert match, first_row
            yield process, match[0]
        finally:
            process.kill()


@contextmanager
def start_server_thread(app):
    """Yield the URL of `app`."""
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=1))
    with open_listener("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join(TIMEOUT_SECONDS)


def send_raw_request(url, path, body, missing_byte_count=0):
    """POST `body` but for its last bytes, and return the open socket."""
    connection = socket.create_connection(("127.0.0.1", urlsplit(url).port), TIMEOUT_SECONDS)
    head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
    head += f"Content-Length: {len(body)}\r\n\r\n"
    connection.sendall(head.encode() + body[: len(body) - missing_byte_count])
    return connection
