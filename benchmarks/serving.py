"""The server on loopback, alone and under load. A failed or mismatched response stops the run."""

import json
import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from itertools import cycle

import psutil

from benchmarks.timing import COMMAND, measure_median_seconds, measure_seconds
from transcouplet.form import rules
from transcouplet.generation.requests import MAX_ANSWERS, MAX_LINE_LENGTH

CLIENT_COUNT = 32


def measure(lines: list[str], duration_seconds: float = 10) -> dict[str, float]:
    command = [COMMAND, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as server:
        try:
            first_row = server.stderr.readline()
            if not (match := re.search(r"127\.0\.0\.1:(\d+)", first_row)):
                raise SystemExit(f"The server did not start: {first_row}")
            port = int(match[1])
            figures = _measure_latency(port, lines)
            single_rate = _measure_throughput(port, lines, 1, duration_seconds)
            rates, memory_gb = [], []
            for part in range(3):
                rates.append(
                    _measure_throughput(port, lines[part::3], CLIENT_COUNT, duration_seconds)
                )
                memory_gb.append(psutil.Process(server.pid).memory_info().rss / 1e9)
        finally:
            server.terminate()
    return figures | {
        "serve_1_client_lines_per_second": single_rate,
        "serve_32_clients_lines_per_second": statistics.mean(rates),
        "serve_32_clients_vs_1": statistics.mean(rates) / single_rate,
        "serve_gb_after_first_third": memory_gb[0],
        "serve_gb_after_last_third": memory_gb[-1],
    }


def _connect(port: int) -> closing[HTTPConnection]:
    return closing(HTTPConnection("127.0.0.1", port))


def _post_write(connection: HTTPConnection, line: str, n: int = 1) -> None:
    body = json.dumps({"line": line, "n": n})
    connection.request("POST", "/api/write", body, {"Content-Type": "application/json"})
    response = json.loads(connection.getresponse().read())
    source, target = response["answers"][0]["given"]["text"], response["answers"][0]["text"]
    assert response["line"] == line and source[:2] == line[:2]
    assert not rules.find_length_violations(source, target)


def _measure_latency(port: int, lines: list[str]) -> dict[str, float]:
    """Lines of seven characters: alone, and for as long as the largest valid request runs."""
    short_lines = [line for line in lines if len(line) == 7 and line.isalpha()][:200]
    long_line = "，".join(short_lines)[: MAX_LINE_LENGTH - 1] + "也"
    with _connect(port) as connection, _connect(port) as long_connection:
        post_short = partial(_post_write, connection)
        post_long = partial(_post_write, long_connection, long_line, MAX_ANSWERS)
        five_seconds = measure_median_seconds(partial(post_short, n=5), short_lines)
        usual_seconds = measure_median_seconds(post_short, short_lines)
        samples, remaining_lines = [], cycle(short_lines)
        with ThreadPoolExecutor(1) as executor:
            long_request = executor.submit(measure_seconds, post_long)
            while not long_request.done():
                # The gaps let the long request run, so that each short one has to interrupt it.
                time.sleep(0.1)
                samples.append(measure_seconds(partial(post_short, next(remaining_lines))))
    samples = samples[:-1]  # the last one may have started after the long request ended
    return {
        "request_ms": 1e3 * usual_seconds,
        "request_five_ms": 1e3 * five_seconds,
        "request_long_seconds": long_request.result(),
        "request_beside_long_over_usual": statistics.median(samples) / usual_seconds,
        "request_beside_long_over_usual_p95": statistics.quantiles(
            samples, n=20, method="inclusive"
        )[-1]
        / usual_seconds,
    }


def _measure_throughput(
    port: int, lines: list[str], client_count: int, duration_seconds: float
) -> float:
    """Lines a second, from clients that each send one request at a time."""
    start_time = time.monotonic()

    def run_client(client_lines: list[str]) -> int:
        answered_count, remaining_lines = 0, cycle(client_lines)
        with _connect(port) as connection:
            while time.monotonic() - start_time < duration_seconds:
                _post_write(connection, next(remaining_lines))
                answered_count += 1
        return answered_count

    with ThreadPoolExecutor(client_count) as executor:
        counts = list(
            executor.map(run_client, (lines[i::client_count] for i in range(client_count)))
        )
    return sum(counts) / (time.monotonic() - start_time)
