import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.app.page.mock_api import MockApi

OFFLINE_ARGUMENTS = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]


# Not session-scoped: Playwright's event loop would make asyncio.run fail in later tests.
@pytest.fixture(scope="package")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=OFFLINE_ARGUMENTS)


@pytest.fixture
def locale():
    return "en-US"


@pytest.fixture
def blank_page(browser, server_url, locale):
    """Fails the test on a script error, a CSP violation or a request to another server."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(locale=locale, permissions=permissions) as context:
        page, violations = context.new_page(), []

        def record_csp_violation(message):
            if "Security Policy" in message.text:
                violations.append(message.text)

        def block_external_request(route):
            violations.append(route.request.url)
            route.abort()

        page.on("pageerror", lambda error: violations.append(error))
        page.on("console", record_csp_violation)
        # A pattern, unlike a predicate, does not pass every static file through this process.
        page.route(re.compile(f"^(?!{re.escape(server_url)})"), block_external_request)
        yield page
        assert violations == []


@pytest.fixture(scope="package")
def http_client(server_url):
    with httpx.Client(base_url=server_url, trust_env=False, timeout=30) as client:
        yield client


@pytest.fixture
def api(blank_page, http_client):
    yield MockApi(blank_page, http_client)
    blank_page.unroute_all(behavior="ignoreErrors")


@pytest.fixture
def page(blank_page, api, server_url):
    """The page with the model's endpoints mocked."""
    blank_page.goto(server_url)
    blank_page.wait_for_selector("[name=occasion][value=wedding]")
    return blank_page
