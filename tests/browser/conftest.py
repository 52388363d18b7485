"""Starting a server costs seconds, and so does a new tab's first page. Tests share both wherever they can."""

import pytest
from playwright.sync_api import sync_playwright

from tests.browser.driver import CHROMIUM, QUIET, dashboard, without_motion
from tests.browser.team import LINK, Team

# A test is over before optimised scripts or an emulated graphics card would repay their cost.
FRUGAL = ["--js-flags=--no-opt --no-maglev", "--disable-gpu", "--disable-software-rasterizer", "--process-per-site"]


@pytest.fixture(scope="package")
def browser():
    if CHROMIUM is None:
        pytest.skip("no Chromium on PATH; install it, or set CHROMIUM to a browser's path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*QUIET, *FRUGAL])


@pytest.fixture(scope="package")
def url(browser, tmp_path_factory):
    """Of a server with no folder. Its log outlasts a test, so record nothing there."""
    with dashboard(tmp_path_factory.mktemp("home")) as (address, _):
        yield address


@pytest.fixture(scope="package")
def served_team(browser, tmp_path_factory):
    """The team, and its server's address. A test asks for `team` and `team_url` instead."""
    team = Team(tmp_path_factory.mktemp("team"))
    with team.serve() as (address, _):
        yield team, address


@pytest.fixture
def team(served_team):
    """Its folder holds two runs and no log. `team_url` serves it, and `team.serve()` starts a further server."""
    team, _ = served_team
    team.start_again()
    return team


@pytest.fixture
def team_url(team, served_team):
    return served_team[1]


@pytest.fixture
def visit(browser):
    """Makes visitors with a new browser profile each, for a test that needs one or that adds scripts or listeners."""
    visitors = []

    def new_visitor(address, **options):
        visitors.append(without_motion(browser, address, **options))
        return visitors[-1]

    yield new_visitor
    for visitor in visitors:
        visitor.context.close()


@pytest.fixture
def visitor(visit, url):
    return visit(url)


@pytest.fixture(scope="package")
def _spare_visitors(browser):
    return []


@pytest.fixture
def revisit(browser, _spare_visitors):
    """As `visit`, in tabs that earlier tests have used. These load a page for a third of the cost."""
    visitors = []

    def returning_visitor(address, width=1440, height=900):
        if not _spare_visitors:
            _spare_visitors.append(without_motion(browser, address, ignore_https_errors=True))
        visitor = _spare_visitors.pop()
        visitors.append(visitor)
        visitor.url = address
        visitor.page.set_viewport_size({"width": width, "height": height})
        return visitor

    yield returning_visitor
    for visitor in reversed(visitors):
        visitor.forget()
        _spare_visitors.append(visitor)


@pytest.fixture
def regular(revisit, url):
    """As `visitor`, in a used tab."""
    return revisit(url)


@pytest.fixture
def open_page(revisit, team_url):
    """Opens a page on the team's two runs, as one more visitor."""
    return lambda page, more="": revisit(team_url).open(page + LINK + more)
