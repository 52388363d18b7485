"""A link shows everyone the verdict that its sender saw."""

import re

import pytest
from playwright.sync_api import expect

from gate.policy.file import parse_policy
from gate.setup.carry_over import to_link_text
from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED, PASSING

LOOSE = to_link_text(parse_policy(b'off = ["critical_regression"]\n[rules.macro_regression]\nmax_drop = 0.5'))
PAIR = "?baseline=baseline.csv&candidate=candidate.csv"


@pytest.fixture(scope="module")
def folder_url(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    files = {"baseline.csv": BASE, "candidate.csv": BLOCKED, "other.csv": PASSING, "policy.toml": 'name = "Ours"'}
    for name, text in files.items():
        (folder / name).write_text(text)
    with dashboard(tmp_path_factory.mktemp("home"), folder) as (url, _):
        yield url


def link_of(visitor):
    return "?" + visitor.page.url.partition("?")[2]


def verdict(visitor):
    return expect(visitor.banner.locator(".pg-verdict"))


def confirm_a_tolerant_setup(visitor):
    visitor.go("Setup").page.get_by_text("Tolerate noise").click()
    visitor.settle().click("Confirm, and see the verdict")
    expect(visitor.banner).to_contain_text("with your setup")
    expect(visitor.page).to_have_url(re.compile("setup=.+"))


def test_the_link_carries_a_confirmed_setup(visit, folder_url):
    sender = visit(folder_url).open()
    confirm_a_tolerant_setup(sender)
    reader = visit(folder_url).open(link_of(sender))
    assert reader.banner.locator(".pg-chips").inner_text() == sender.banner.locator(".pg-chips").inner_text()
    expect(reader.banner).to_contain_text("from the link, in place of policy.toml. Loosened: ")
    assert "setup=" in link_of(reader.go("Groups"))
    expect(reader.click("Drop the link's setup").banner).not_to_contain_text("from the link")
    expect(reader.page).not_to_have_url(re.compile("setup="))


def test_back_past_a_setup_shows_what_that_address_shows_anyone(visit, folder_url):
    visitor = visit(folder_url).open()
    confirm_a_tolerant_setup(visitor)
    while "setup=" in visitor.page.url:
        visitor.page.go_back()
        visitor.settle()
    expect(visitor.banner).not_to_contain_text("with your setup")
    expect(visitor.banner).to_contain_text("policy “Ours”")


@pytest.mark.parametrize("policy", ["", "&policy=None%3A+the+default+rules"])
def test_a_link_cannot_loosen_the_folders_policy_quietly(visit, folder_url, policy):
    visitor = visit(folder_url).open(f"{PAIR}{policy}&setup={LOOSE}")
    verdict(visitor).to_contain_text("PASS")
    expect(visitor.banner).to_contain_text("policy.toml. Loosened: “Critical questions” switched off")


def test_the_warning_stands_over_a_ranking_with_no_pair_open(visit, folder_url):
    visitor = visit(folder_url).open(f"runs?baseline=baseline.csv&setup={LOOSE}")
    expect(visitor.main).to_contain_text("2 passed")
    expect(visitor.banner).to_contain_text("Loosened: “Critical questions” switched off")


def test_a_link_that_was_cut_short_gives_no_verdict(visit, folder_url):
    visitor = visit(folder_url).open(f"{PAIR}&setup={LOOSE[:-3]}")
    expect(visitor.banner).to_contain_text("No verdict yet. This link carries a setup that cannot be read")
    verdict(visitor.click("Drop the link's setup")).to_contain_text("BLOCK")


def test_a_file_that_has_gone_is_named_and_stays_in_the_link(visit, folder_url):
    visitor = visit(folder_url).open(f"{PAIR}&questions=frozen.csv")
    for reader in (visitor.go("Groups"), visit(folder_url).open(link_of(visitor))):
        expect(reader.banner).to_contain_text("This link names the question set frozen.csv, which cannot be found")
    verdict(visitor.choose("Question set file", "None")).to_contain_text("BLOCK")


def test_back_to_the_bare_address_opens_the_folder_again(visit, folder_url):
    visitor = visit(folder_url).open().choose("Candidate file", "other.csv")
    verdict(visitor).to_contain_text("PASS")
    visitor.page.evaluate("history.go(2 - history.length)")
    expect(visitor.banner).to_contain_text("baseline.csv → candidate.csv · policy “Ours”")
    expect(visitor.page).to_have_url(re.compile("candidate=candidate.csv"))
