import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from server.page.acting import OTHER_DEVICE

CHROMIUM = (
    shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
)
expect.set_options(timeout=20_000)


# Not for the session: while Playwright runs, no other test can start an event loop.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("Chromium is not installed")
    arguments = ["--disable-quic", f"--host-resolver-rules=MAP {OTHER_DEVICE} 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=arguments)


@pytest.fixture
def visit(browser, url):
    """Opens the page, and at the end checks that it threw nothing and stayed on its server."""
    faults = []

    def visit(path="", server=url, **options):
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("request", lambda r: server[:-1] in r.url or faults.append(r.url))
        page = context.new_page()
        page.goto(server + path)
        return page

    yield visit
    for context in browser.contexts:
        context.close()
    assert not faults
