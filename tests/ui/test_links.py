"""An address holds keys and no labels, and one from version 0.2, which held labels, opens as it did."""

from unittest.mock import patch
from urllib.parse import parse_qsl

import pytest
from streamlit import runtime
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.testing.v1 import AppTest, app_test
from streamlit.testing.v1.util import patch_config_options

import app
from gate.base.app_files import FOLDER_VARIABLE, LOG_VARIABLE
from gate.policy.file import parse_policy
from gate.setup.carry_over import to_link_text
from gate.ui import session
from tests.small_runs import BASE, BLOCKED, PASSING, with_column

PAIR = "baseline=baseline.csv&candidate=candidate.csv"


class MainRunner(app_test.LocalScriptRunner):
    """Calls `main`, as `st.App` does."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self._script_entrypoint = app.main
        runtime.get_instance().get_client.return_value = None


@pytest.fixture(autouse=True)
def folder(monkeypatch, tmp_path):
    files = {"baseline.csv": BASE, "candidate.csv": BLOCKED, "other.csv": PASSING, "policy.toml": 'name = "Ours"'}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.delenv(LOG_VARIABLE, raising=False)
    monkeypatch.setattr(app_test, "LocalScriptRunner", MainRunner)
    with patch_config_options(
        {"server.address": "127.0.0.1", "server.allowedHosts": ["localhost"], "secrets.files": []}
    ):
        yield tmp_path


def run(tab):
    assert not tab.run().exception
    return tab


def opened(address):
    page, _, query = address.partition("?")
    tab = AppTest(app.__file__, default_timeout=120)
    tab._bidi_component_manager = BidiComponentManager()
    tab.query_params = dict(parse_qsl(query))
    return run(tab.switch_page(f"pages/{page}.py") if page else tab)


def back_to(tab, parameters):
    tab.query_params = dict(parameters)
    with patch("gate.ui.internals.is_back_or_forward", lambda: True):
        return run(tab)


def box(tab, label):
    return next(widget for widget in tab.selectbox if widget.label == label)


def state(tab) -> session.Session:
    return tab.session_state["session"]


@pytest.mark.parametrize(
    ("old_title", "key"),
    [
        ("Four questions", "four-questions"),
        ("Help centre", "help-centre"),
        ("Graded scores", "graded-scores"),
        ("A passing release", "pass"),
        ("One leak", "leak"),
        ("Too slow", "too-slow"),
        ("Cannot compare", "cannot-compare"),
    ],
)
def test_an_old_link_to_a_sample_opens_it(old_title, key):
    tab = opened(f"signoff?show=Sample: {old_title}")
    assert state(tab).choice.files["baseline"].content.parent.name == key
    assert tab.query_params == {"show": f"sample-{key}"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("?show=Your+uploads", "show=uploads"),
        (f"signoff?{PAIR}&policy=None%3A+the+default+rules", "show=folder&policy=default"),
        ("policy?section=What-if", "section=what-if"),
        ("policy?show=Your+uploads&section=Calibration", "section=calibration"),
        ("exactness?section=Your+runs", "section=runs"),
        ("exactness?section=Group+average", "section=groups"),
        ("exactness?section=Mean+score", "section=scores"),
        ("exactness?section=Percentile", "section=percentile"),
        ("questions?measure=Pass+rate&order=Lowest+first", "measure=_pass_rate&order=lowest"),
        ("questions?measure=Latency&move=worse&order=Best+change+first", "measure=_latency&move=worse&order=best"),
        ("questions?change=still+passing&group=faq&question=1", "change=still+passing&group=faq&question=1"),
    ],
)
def test_an_old_link_opens_and_is_rewritten_with_keys(old, new):
    """A choice that no widget offers would have left the address."""
    assert dict(parse_qsl(new)).items() <= opened(old).query_params.items()


def test_a_choice_that_is_not_on_offer_leaves_the_address():
    tab = opened("questions?show=nonsense&group=gone&measure=gone&order=best&question=x")
    assert tab.query_params.keys() == {"show", "baseline", "candidate", "policy", "seen"}


def test_a_run_that_arrives_with_no_parameters_keeps_the_comparison():
    tab = opened("signoff?baseline=other.csv&candidate=candidate.csv")
    address, tab.query_params = tab.query_params, {}
    assert run(tab.switch_page("pages/latency.py")).query_params == address


def test_a_list_that_was_set_to_none_stays_so_in_the_link():
    tab = opened("signoff")
    box(tab, "Policy file").select("Choose one")
    reader = opened("signoff?" + "&".join(map("=".join, run(tab).query_params.items())))
    assert state(reader).decision is None


def test_back_to_other_runs_keeps_the_setup_that_their_address_names(folder):
    (folder / "other.csv").write_text(with_column(PASSING, "model", "large"))
    strict = to_link_text(parse_policy(b"[rules.latency_regression]\nmax_ratio = 1.05"))
    tab = opened(f"setup?baseline=baseline.csv&candidate=other.csv&setup={strict}")
    next(button for button in tab.button if button.label.startswith("Confirm")).click()
    address = run(tab).query_params
    assert state(tab).decision.verdict == "block"
    state(tab).carries_setup, state(tab).link.files["candidate"] = True, "candidate.csv"  # As a row on Runs does.
    assert run(tab).query_params["setup"] == address["setup"]
    assert back_to(tab, address).query_params == address
    assert state(tab).decision.verdict == "block"


def test_a_click_before_the_sidebar_has_caught_up_with_back_does_not_undo_it():
    tab = opened(f"signoff?{PAIR}")
    blocked = tab.query_params
    box(tab, "Candidate file").select("other.csv")
    as_the_browser_has_it = run(tab)._tree.get_widget_states()
    back_to(tab, blocked)._run(as_the_browser_has_it)
    assert state(tab).decision.verdict == "block"
    assert tab.query_params == blocked
