"""A link shows everyone the verdict that its sender saw."""

import re

import pytest
from playwright.sync_api import expect

from tests.phrases import phrase
from tests.small_runs import BASE, BLOCKED, PASSING

PAIR = "?baseline=baseline.csv&candidate=candidate.csv"


@pytest.fixture
def folder_url(team, team_url):
    team.keep_only(
        {"baseline.csv": BASE, "candidate.csv": BLOCKED, "other.csv": PASSING, "policy.toml": 'name = "Ours"'}
    )
    return team_url


def link_of(visitor):
    return "?" + visitor.page.url.partition("?")[2]


def verdict(visitor):
    return expect(visitor.banner.locator(".pg-verdict"))


def confirm_a_tolerant_setup(visitor):
    visitor.go("Setup").page.get_by_text("Tolerate noise").click()
    visitor.settle().click("Confirm, and see the verdict")
    expect(visitor.banner).to_contain_text("with your setup")
    expect(visitor.page).to_have_url(re.compile("setup=.+"))


def test_the_link_carries_a_confirmed_setup(revisit, folder_url):
    sender = revisit(folder_url).open()
    confirm_a_tolerant_setup(sender)
    reader = revisit(folder_url).open(link_of(sender))
    assert reader.banner.locator(".pg-chips").inner_text() == sender.banner.locator(".pg-chips").inner_text()
    expect(reader.banner).to_contain_text("from the link, in place of policy.toml. Loosened: ")
    assert "setup=" in link_of(reader.go("Groups"))
    expect(reader.click("Drop the link's setup").banner).not_to_contain_text(phrase("from the link"))
    expect(reader.page).not_to_have_url(re.compile("setup="))


def test_back_past_a_setup_shows_what_that_address_shows_anyone(revisit, folder_url):
    visitor = revisit(folder_url).open()
    confirm_a_tolerant_setup(visitor)
    while "setup=" in visitor.page.url:
        visitor.page.go_back()
        visitor.settle()
    expect(visitor.banner).not_to_contain_text(phrase("with your setup"))
    expect(visitor.banner).to_contain_text("policy “Ours”")


def test_a_file_that_has_gone_is_named_and_stays_in_the_link(revisit, folder_url):
    visitor = revisit(folder_url).open(f"{PAIR}&questions=frozen.csv")
    for reader in (visitor.go("Groups"), revisit(folder_url).open(link_of(visitor))):
        expect(reader.banner).to_contain_text("This link names the question set frozen.csv, which cannot be found")
    verdict(visitor.choose("Question set file", "None")).to_contain_text("BLOCK")


def test_back_to_the_bare_address_opens_the_folder_again(revisit, folder_url):
    visitor = revisit(folder_url).open().choose("Candidate file", "other.csv")
    verdict(visitor).to_contain_text("PASS")
    visitor.page.evaluate("history.go(2 - history.length)")
    expect(visitor.banner).to_contain_text("baseline.csv → candidate.csv · policy “Ours”")
    expect(visitor.page).to_have_url(re.compile("candidate=candidate.csv"))


def test_a_shared_link_opens_the_same_comparison_and_says_what_changed(revisit, team, team_url):
    team.keep_only(
        {"1.csv": BLOCKED.replace("110", "105"), "2.csv": BASE, "3.csv": BLOCKED, "policy.toml": 'name = "Ours"'}
    )
    author = revisit(team_url).open()
    expect(author.banner).to_contain_text("2.csv → 3.csv · policy “Ours”")
    expect(author.go("Runs").main).to_contain_text("Questions that keep flipping (2)")
    expect(author.page).to_have_url(re.compile("seen=.+"))
    link = link_of(author)
    team.write("4.csv", PASSING)
    reader = revisit(team_url).open(link)
    expect(reader.banner).to_contain_text("2.csv → 3.csv")
    expect(reader.banner).not_to_contain_text(phrase("Changed since"))
    team.write("3.csv", PASSING)
    expect(reader.open(link).banner).to_contain_text("Changed since this link was made: 3.csv")
    (team.folder / "policy.toml").unlink()
    expect(reader.open(link).banner).to_contain_text("No verdict yet. This link names the policy policy.toml")
