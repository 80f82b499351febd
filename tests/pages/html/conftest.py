from contextlib import ExitStack

import pytest

from tests.support.browser import chromium, visit
from tests.support.html_reports import saved_page, shared_audit


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def show(browser, tmp_path):
    """Open a report, or its HTML. The test fails if the page logs, asks or fetches anything."""
    visits = []
    with ExitStack() as stack:

        def open_page(report, **options):
            path = saved_page(report, tmp_path, f"report-{len(visits)}.html")
            visits.append(stack.enter_context(visit(browser, path, **options)))
            return visits[-1].page

        yield open_page
    assert [incident for one in visits for incident in one.incidents] == []


@pytest.fixture
def damaged():
    return shared_audit("damaged", screens=True)


@pytest.fixture
def reference():
    return shared_audit("reference")
