"""Headless Chromium and Firefox, and a record of all that a page does beyond showing itself."""

import subprocess
from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.support.needs import module, program
from tests.support.site.downloads import CACHE

DESKTOP = {"width": 1280, "height": 900}
PHONE = {"width": 375, "height": 740}
OPEN_FOLDS = "folds => folds.forEach(fold => { fold.open = true })"
_GECKODRIVER = CACHE / "geckodriver" / "bin" / "geckodriver"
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
def firefox():
    """A Selenium driver, since Playwright drives only its own build of Firefox."""
    webdriver = module("selenium.webdriver")
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    geckodriver = str(_GECKODRIVER) if _GECKODRIVER.exists() else program("geckodriver")
    with webdriver.Firefox(options, webdriver.FirefoxService(geckodriver)) as driver:
        driver.set_window_size(**DESKTOP)
        yield driver


@contextmanager
def visit(browser, path, viewport=DESKTOP, reaches=None, **options):
    """Open a file, offline but for the server `reaches`. `options` are Playwright's."""
    with browser.new_context(viewport=viewport, offline=not reaches, **options) as context:
        if reaches:
            allowed = ("file:", f"{reaches}/")
            context.route(lambda url: not url.startswith(allowed), lambda route: route.abort())
        seen = Visit(context.new_page())
        page, note, url = seen.page, seen.incidents.append, path.resolve().as_uri()

        def on_request(request):
            if request.url.partition("#")[0] != url:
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


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_inner_texts()]


def copied_by(page, button):
    """Press the button, and paste as a user would."""
    button.click()
    page.evaluate("document.body.append(document.createElement('textarea'))")
    page.press("textarea", "Control+v")
    return page.eval_on_selector("textarea", "field => (field.remove(), field.value)")


def printed(page, folder):
    page.pdf(path=folder / "page.pdf")
    return pdf_text(folder / "page.pdf")


def pdf_text(path):
    """Without spaces, which a PDF does not store."""
    command = [program("pdftotext"), path, "-"]
    return "".join(subprocess.check_output(command, text=True).split())
