import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from transcouplet.errors import InputError
from transcouplet.features.encoder import EncoderParams, PinnedEncoder

REVISION = "a" * 40
PARAMS = EncoderParams(name="owner/bert", revision=REVISION)


class HubHandler(BaseHTTPRequestHandler):
    """Serves `server.files`, whose values are contents or HTTP error statuses."""

    def do_HEAD(self):
        repository, _, revision, name = self.path.lstrip("/").rsplit("/", 3)
        content, headers = self.server.files.get(name), {}
        if repository != PARAMS.name:
            content, headers = 404, {"X-Error-Code": "RepoNotFound"}
        elif revision != REVISION:
            content, headers = 404, {"X-Error-Code": "RevisionNotFound"}
        elif content is None:
            content, headers = 404, {"X-Error-Code": "EntryNotFound", "X-Repo-Commit": REVISION}
        status, body = (content, b"") if isinstance(content, int) else (200, content)
        if status == 200:
            headers = {"X-Repo-Commit": REVISION, "ETag": hashlib.sha256(body).hexdigest()}
        self.send_response(status)
        for header, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(header, str(value))
        self.end_headers()
        return body

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), HubHandler) as server:
        server.files = {"config.json": b"{}", "vocab.txt": b"a", "pytorch_model.bin": b"pickle"}
        endpoint = f"http://127.0.0.1:{server.server_port}"
        template = endpoint + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", endpoint)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # the client's backoff
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def list_weight_files():
    return [path.name for path in PARAMS.locate().glob("*model*")]


@pytest.mark.parametrize("status", [403, 503])
def test_locate_does_not_fall_back_to_bin_on_transient_error(hub, status):
    hub.files["model.safetensors"] = status
    with pytest.raises(InputError, match="HF_ENDPOINT"):
        PARAMS.locate()
    hub.files["model.safetensors"] = b"tensors"
    assert list_weight_files() == ["model.safetensors"]


def test_locate_falls_back_to_bin_when_safetensors_is_absent_even_offline(hub, monkeypatch):
    encoder = PinnedEncoder.identify(PARAMS)
    assert list_weight_files() == ["pytorch_model.bin"]
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert PinnedEncoder.identify(PARAMS) == encoder


@pytest.mark.parametrize(
    ("name", "revision", "expected_message"),
    [
        (PARAMS.name, "b" * 40, "no revision b{40}. Set encoder.revision"),
        ("owner/typo", REVISION, r"owner/typo \(encoder.name\) is neither"),
        ("./no/such/directory", None, r"directory \(encoder.name\) is neither"),
    ],
)
def test_locate_names_the_wrong_param(hub, name, revision, expected_message):
    with pytest.raises(InputError, match=expected_message):
        EncoderParams(name=name, revision=revision).locate()


@pytest.mark.parametrize("file", ["vocab.txt", "pytorch_model.bin"])
def test_locate_names_file_that_hub_lacks(hub, file):
    del hub.files[file]
    with pytest.raises(InputError, match=f"has no .*{file}"):
        PARAMS.locate()
