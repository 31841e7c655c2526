import signal
from types import SimpleNamespace

import pytest

from tests.app.servers import start_server_process
from transcouplet.app import cli


@pytest.fixture
def run_cli(monkeypatch, capsys):
    """Run the command in this process, under an English locale unless a test sets another."""
    monkeypatch.setenv("LC_ALL", "C.UTF-8")

    def run_cli(*arguments):
        code = cli.run_cli(list(map(str, arguments)))
        out, err = capsys.readouterr()
        return SimpleNamespace(code=code, rows=out.splitlines(), err=err)

    return run_cli


@pytest.fixture
def get_cli_error(run_cli):
    """The one sentence with which the command rejects invalid input."""

    def get_cli_error(*arguments):
        result = run_cli(*arguments)
        assert (result.code, result.rows, result.err.count("\n")) == (2, [], 1)
        return result.err

    return get_cli_error


@pytest.fixture
def create_file(tmp_path):
    def create_file(text, name="rows.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return create_file


@pytest.fixture(scope="session")
def server_url():
    """The URL of a `transcouplet serve` process, which must exit with no output on SIGINT."""
    with start_server_process() as (process, url):
        yield url
        process.send_signal(signal.SIGINT)
        assert process.communicate(timeout=30) == ("", "")
