"""Pages in headless Chromium, with a record of their errors and requests."""

import shutil
from dataclasses import dataclass, field
from typing import Any

import pytest

# Software WebGL draws 3-D plots where there is no GPU. The rest keeps Chromium itself off the network.
FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
]


@dataclass
class Visit:
    page: Any  # Playwright's
    errors: list[str] = field(default_factory=list)  # console errors, uncaught exceptions and dialogs
    requests: list[str] = field(default_factory=list)  # every address asked for, the page's own first


@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        pytest.skip("chromium is not on PATH")
    api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    with api.sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture
def visit(browser):
    """`visit(url, **options)` opens a page. The options, such as `color_scheme`, are those of `new_context`."""
    contexts = []

    def open_page(url, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.set_default_timeout(120_000)
        seen = Visit(page)
        page.on("console", lambda message: message.type == "error" and seen.errors.append(message.text))
        page.on("pageerror", lambda error: seen.errors.append(str(error)))
        page.on("dialog", lambda dialog: (seen.errors.append(f"dialog: {dialog.message}"), dialog.dismiss()))
        page.on("request", lambda request: seen.requests.append(request.url))
        page.goto(url)
        return seen

    yield open_page
    for context in contexts:
        context.close()
