import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, QUIET, Visitor, dashboard
from tests.browser.team import Team


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH; install it, or set CHROMIUM to a browser's path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    with dashboard(tmp_path_factory.mktemp("home")) as (address, _):
        yield address


@pytest.fixture
def visit(browser):
    visitors = []

    def new_visitor(address, **options):
        visitors.append(Visitor(browser, address, **options))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.context.close()


@pytest.fixture
def visitor(visit, url):
    return visit(url)


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)
