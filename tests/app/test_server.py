import json
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from transcouplet.app.commands.serve import open_listener
from transcouplet.app.server import MAX_BODY_BYTES

pytestmark = pytest.mark.slow

UPPER, LOWER = "春风送暖千山绿", "细雨迎春万户红"
JSON = {"Content-Type": "application/json"}
CHINESE = {"Accept-Language": "zh-CN,zh;q=0.9,en;q=0.8"}


@pytest.fixture(scope="module")
def client(server_url):
    with httpx.Client(base_url=server_url, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    ("arguments", "body"),
    [
        (["write", LOWER, "-n", 2], {"line": LOWER, "n": 2}),
        (["check", UPPER, LOWER], {"upper": UPPER, "lower": LOWER}),
        (
            ["check", UPPER, LOWER, "--suggest", "--script", "traditional"],
            {"upper": UPPER, "lower": LOWER, "suggest": True, "script": "traditional"},
        ),
        (["scroll", UPPER, LOWER, "-n", 2], {"upper": UPPER, "lower": LOWER, "n": 2}),
        (
            ["compose", "--occasion", "婚礼", "--length", "4,5", "--seed", 1],
            {"occasion": "wedding", "length": [4, 5], "seed": 1},
        ),
    ],
)
def test_api_matches_cli_json(client, run_cli, arguments, body, language):
    headers = {"Accept-Language": language}
    response = client.post(f"/api/{arguments[0]}", json=body, headers=headers)
    [row] = run_cli(*arguments, "--json", "--lang", language).rows
    assert (response.status_code, response.headers["Content-Language"]) == (200, language)
    assert response.json() == json.loads(row)


def test_api_check_answers_in_english_without_accept_language(client):
    body = {"upper": UPPER, "lower": LOWER}
    english, chinese = (
        client.post("/api/check", json=body, headers=h).json() for h in ({}, CHINESE)
    )
    assert "lower line" in english["findings"][0]["message"] and "suggestions" not in english
    assert "下联" in chinese["findings"][0]["message"]


def test_api_error_has_code_and_parameters(client):
    error = client.post("/api/write", json={"line": UPPER, "n": 51}).json()
    assert error["code"] == "runtime.invalid_value"
    assert (error["parameters"]["parameter"], error["parameters"]["value"]) == ("n", "51")


def test_api_reports_unknown_path_and_method(client):
    responses = client.post("/api/wirte", json={}), client.get("/api/write")
    errors = [(response.status_code, response.json()["code"]) for response in responses]
    assert errors == [(404, "app.no_route"), (405, "app.no_route")]


def test_api_print_returns_pdf(client):
    response = client.post("/api/print", json={"upper": UPPER, "lower": LOWER, "paper": "A4"})
    assert response.headers["Content-Type"] == "application/pdf"
    assert response.content.startswith(b"%PDF-")


def test_api_occasions_lists_keys_with_chinese_names(client):
    occasions = client.get("/api/occasions").json()["occasions"]
    assert {"key": "spring_festival", "name": "春节"} in occasions


def test_openapi_schema_describes_every_response(client):
    paths = client.get("/openapi.json").json()["paths"]
    names = ["write", "check", "compose", "scroll", "print", "occasions"]
    assert list(paths) == [f"/api/{name}" for name in names]
    for path in paths.keys() - {"/api/print"}:
        [operation] = paths[path].values()
        assert "$ref" in str(operation["responses"]["200"])


def test_api_write_matches_responses_to_concurrent_requests(client):
    def post_pattern(forced_character):
        response = client.post(
            "/api/write", json={"line": UPPER, "pattern": f"{forced_character}______"}
        )
        return (
            response.json()["answers"][0]["text"][0]
            if response.is_success
            else response.status_code
        )

    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(post_pattern, "梅兰竹菊松x柏桃李杏柳荷"))
    assert answers == [*"梅兰竹菊松", 422, *"柏桃李杏柳荷"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("write", {"line": "spring"}, "Latin letter"),
        ("write", {"line": "山" * 201}, "200"),
        ("write", {"line": "\ud800"}, "symbol"),
        ("write", {}, "line"),
        ("write", {"line": UPPER, "n": 51}, "50"),
        ("write", {"line": UPPER, "model": "directory"}, "model"),
        ("write", {"line": UPPER, "blocklist": "words.txt"}, "blocklist"),
        ("write", [UPPER], "JSON object"),
        ("write", b"{", "JSON object"),
        ("write", '{"line": "春风"}'.encode("gbk"), "UTF-8"),
        ("write", {"line": UPPER, "\ud800": 1}, "valid string"),
        ("write", {"line": UPPER, "temperature": float("nan")}, "temperature"),
        ("write", {"line": UPPER, "script": "seal"}, "traditional"),
        ("compose", {"occasion": "picnic"}, "wedding"),
        ("compose", {"length": [4, 0]}, "length"),
        ("scroll", {"upper": "spring", "lower": LOWER}, "upper line"),
        ("print", {"upper": UPPER, "lower": LOWER, "size": "big"}, "size"),
        ("print", {"upper": UPPER, "lower": LOWER, "font": "brush.ttf"}, "font"),
        ("check", {"upper": UPPER}, "lower"),
        ("check", {"upper": UPPER, "lower": ""}, "lower line is empty"),
    ],
)
def test_api_rejects_invalid_input_with_422(client, path, body, cause):
    content = body if isinstance(body, bytes) else json.dumps(body)
    response = client.post(f"/api/{path}", content=content, headers=JSON)
    assert response.status_code == 422
    assert set(response.json()) == {"detail", "code", "parameters"}
    assert cause in response.json()["detail"]
    translated = client.post(f"/api/{path}", content=content, headers=JSON | CHINESE).json()
    assert translated["code"] == response.json()["code"]
    assert translated["detail"].endswith("。")


def test_api_rejects_oversized_body_with_or_without_content_length(client):
    body = b" " * (MAX_BODY_BYTES + 1)
    for content in body, iter([body]):
        assert client.post("/api/write", content=content, headers=JSON).status_code == 413


def test_open_listener_disables_nagle_algorithm():
    with (
        open_listener("127.0.0.1", 0) as listener,
        socket.create_connection(listener.getsockname()),
    ):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
