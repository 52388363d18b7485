"""The verdict is for the files that the sidebar shows, and no stray key changes them."""

from itertools import product

import pytest
from playwright.sync_api import expect

from tests.phrases import phrase
from tests.small_runs import BASE, BLOCKED, PASSING

ALL_CHOSEN = "1.csv → 2.csv · question set questions.csv · policy “Strict”"


@pytest.fixture
def folder_url(team, team_url):
    """A folder whose runs pass the default rules, and are blocked by its policy."""
    files = {
        "questions.csv": "id\nfaq1\nfaq2\nfaq3\npolicy1\n",
        "1.csv": BASE,
        "2.csv": PASSING,
        "strict.toml": 'name = "Strict"\n[rules.latency_regression]\nmax_ratio = 1.05',
    }
    team.keep_only(files)
    return team_url


def files_in_view(visitor):
    return visitor.page.locator(".pg-upload").filter(visible=True)


def test_no_key_empties_a_list(revisit, folder_url):
    visitor = revisit(folder_url).open().choose("Question set file", "questions.csv")
    expect(visitor.banner).to_contain_text(ALL_CHOSEN)
    labels = ["Baseline file", "Candidate file", "Policy file", "Question set file"]
    for label, keys in product(labels, [["Escape", "Escape"], ["ControlOrMeta+a", "Backspace", "Tab"]]):
        visitor.page.get_by_role("combobox", name=label).click()
        for key in keys:
            visitor.page.keyboard.press(key)
        expect(visitor.go("Groups").banner, f"after {keys} in {label}").to_contain_text(ALL_CHOSEN)
        expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")


def test_the_default_rules_can_be_chosen_and_the_link_keeps_them(revisit, folder_url):
    visitor = revisit(folder_url).open().choose("Policy file", "the default rules")
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")
    visitor.page.reload()
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")


def test_back_never_leads_to_the_folders_runs_without_their_policy(revisit, folder_url):
    visitor = revisit(folder_url).open()
    expect(visitor.banner).to_contain_text("policy “Strict”")
    for _ in range(visitor.page.evaluate("history.length") - 2):
        visitor.page.go_back()
        expect(visitor.settle().banner).not_to_contain_text(phrase("pass").upper())
        link = "?" + visitor.page.url.partition("?")[2]
        expect(revisit(folder_url).open(link).banner).to_contain_text("policy “Strict”")


def test_back_after_an_upload_never_shows_the_files_beside_the_samples_verdict(regular):
    regular.open().upload(baseline=BASE, candidate=PASSING).page.go_back()
    expect(regular.banner).to_contain_text("Sample, synthetic data")
    expect(files_in_view(regular)).to_have_count(0)
    expect(regular.banner).to_contain_text("This verdict is not for your uploads")
    regular.click("Show your uploads")
    expect(regular.banner).to_contain_text("my-baseline → my-candidate")
    expect(files_in_view(regular)).to_have_text(["my-baseline", "my-candidate"])


def test_files_dropped_together_are_one_run_and_the_next_drop_replaces_them(regular):
    header, *rows = BLOCKED.splitlines(keepends=True)
    files = [
        {"name": f"{n}.csv", "mimeType": "text/csv", "buffer": (header + row).encode()} for n, row in enumerate(rows)
    ]
    regular.open().upload(baseline=BASE, candidate=files)
    expect(regular.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
    expect(files_in_view(regular)).to_have_text(["my-baseline", "0.csv, 1.csv and 2 more"])
    regular.upload(candidate=PASSING)
    expect(regular.banner.locator(".pg-verdict")).to_contain_text("PASS")
    expect(files_in_view(regular)).to_have_text(["my-baseline", "my-candidate"])
