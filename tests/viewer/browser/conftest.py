import shutil
from urllib.parse import urlsplit

import pytest


@pytest.fixture(scope="package")
def browser():
    from playwright.sync_api import expect, sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "Chromium is not on PATH."
    expect.set_options(timeout=60_000)
    with sync_playwright() as driver:
        # The first rule does what a rebinding attack does, and the second keeps the browser on this machine.
        rules = "MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
        yield driver.chromium.launch(
            executable_path=program, args=[f"--host-resolver-rules={rules}", "--no-proxy-server"]
        )


@pytest.fixture
def page(browser):
    """Fails the test on a script error, on a breach of the page's policy, and on a request to a second port."""
    context = browser.new_context(viewport={"width": 1360, "height": 860})
    context.set_default_timeout(60_000)
    page, problems, ports = context.new_page(), [], set()
    page.on("pageerror", problems.append)
    page.on("console", lambda message: "Content Security Policy" in message.text and problems.append(message.text))
    page.on("request", lambda request: ports.add(urlsplit(request.url).port))
    yield page
    context.close()
    assert (problems, len(ports)) == ([], 1)
