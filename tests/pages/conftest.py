import tomllib

import pytest
from streamlit.testing.v1.util import patch_config_options

from gate.base.app_files import APP_FOLDER, FOLDER_VARIABLE, LOG_VARIABLE
from tests.browser.team import LINK, Team
from tests.pages.driver import Visitor


@pytest.fixture(autouse=True)
def as_gate_ui_starts_it(monkeypatch, tmp_path):
    """With the app's settings, which AppTest does not load, and with no folder, log or secrets of the developer's."""
    sections = tomllib.loads((APP_FOLDER / ".streamlit" / "config.toml").read_text("utf-8"))
    settings = {f"{section}.{name}": value for section, values in sections.items() for name, value in values.items()}
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv(FOLDER_VARIABLE, raising=False)
    monkeypatch.delenv(LOG_VARIABLE, raising=False)
    with patch_config_options(settings | {"secrets.files": [], "client.showErrorDetails": "full"}):
        yield


@pytest.fixture
def visitor():
    return Visitor()


@pytest.fixture
def team(as_gate_ui_starts_it, monkeypatch, tmp_path):
    """The dashboard is started on this team's folder."""
    team = Team(tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, str(team.folder))
    return team


@pytest.fixture
def open_page(team):
    """Opens a page on the team's two runs, in a session of its own."""
    return lambda page, more="": Visitor().open(page + LINK + more)


@pytest.fixture
def reviewer(open_page):
    return lambda name="QA", more="": open_page("questions", more).type("Your name", name)
