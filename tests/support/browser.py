"""Headless Chromium, and a record of all that a page does beyond showing itself."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.needs import module, program

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


@dataclass
class Visit:
    page: object
    # Console messages, uncaught errors, dialogs and requests for anything but the page itself.
    incidents: list[str] = field(default_factory=list)


@contextmanager
def chromium():
    executable = program("chromium")
    with module("playwright.sync_api").sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=_QUIET)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, path, viewport=DESKTOP, **options):
    """Open a file, offline. `options` are those of Playwright's `new_context`."""
    with browser.new_context(viewport=viewport, offline=True, **options) as context:
        seen = Visit(context.new_page())
        page, note, url = seen.page, seen.incidents.append, path.resolve().as_uri()

        def on_request(request):
            if request.url != url:
                note(f"request: {request.url}")

        def on_dialog(dialog):
            note(f"dialog: {dialog.message}")
            dialog.dismiss()

        page.on("console", lambda message: note(f"console: {message.text}"))
        page.on("pageerror", lambda error: note(f"error: {error}"))
        page.on("request", on_request)
        page.on("dialog", on_dialog)
        page.goto(url)
        yield seen
