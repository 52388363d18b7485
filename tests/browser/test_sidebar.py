"""The verdict is for the files that the sidebar shows, and no stray key changes them."""

import pytest
from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED, PASSING

ALL_CHOSEN = "1.csv → 2.csv · question set questions.csv · policy “Strict”"


@pytest.fixture(scope="module")
def folder_url(browser, tmp_path_factory):
    """A folder whose runs pass the default rules, and are blocked by its policy."""
    folder = tmp_path_factory.mktemp("runs")
    files = {
        "questions.csv": "id\nfaq1\nfaq2\nfaq3\npolicy1\n",
        "1.csv": BASE,
        "2.csv": PASSING,
        "strict.toml": 'name = "Strict"\n[rules.latency_regression]\nmax_ratio = 1.05',
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with dashboard(tmp_path_factory.mktemp("home"), folder) as (url, _):
        yield url


def files_in_view(visitor):
    return visitor.page.locator(".pg-upload").filter(visible=True)


def box(visitor, position):
    return visitor.page.get_by_test_id("stFileUploader").nth(position)


def drop(visitor, position, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    box(visitor, position).locator("input[type=file]").set_input_files(file)
    expect(box(visitor, position)).to_contain_text(name)
    visitor.settle()


@pytest.mark.parametrize("label", ["Baseline file", "Candidate file", "Policy file", "Question set file"])
def test_no_key_empties_a_list(visit, folder_url, label):
    visitor = visit(folder_url).open().choose("Question set file", "questions.csv")
    expect(visitor.banner).to_contain_text(ALL_CHOSEN)
    for keys in (["Escape", "Escape"], ["ControlOrMeta+a", "Backspace", "Tab"]):
        visitor.page.get_by_role("combobox", name=label).click()
        for key in keys:
            visitor.page.keyboard.press(key)
        expect(visitor.go("Groups").banner).to_contain_text(ALL_CHOSEN)
        expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")


def test_the_default_rules_can_be_chosen_and_the_link_keeps_them(visit, folder_url):
    visitor = visit(folder_url).open().choose("Policy file", "the default rules")
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")
    visitor.page.reload()
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")


def test_back_never_leads_to_the_folders_runs_without_their_policy(visit, folder_url):
    visitor = visit(folder_url).open()
    expect(visitor.banner).to_contain_text("policy “Strict”")
    for _ in range(visitor.page.evaluate("history.length") - 2):
        visitor.page.go_back()
        expect(visitor.settle().banner).not_to_contain_text("PASS")
        link = "?" + visitor.page.url.partition("?")[2]
        expect(visit(folder_url).open(link).banner).to_contain_text("policy “Strict”")


def test_back_after_an_upload_never_shows_the_files_beside_the_samples_verdict(visitor):
    visitor.open().upload(baseline=BASE, candidate=PASSING).page.go_back()
    expect(visitor.banner).to_contain_text("Sample, synthetic data")
    expect(files_in_view(visitor)).to_have_count(0)
    expect(visitor.banner).to_contain_text("This verdict is not for your uploads")
    visitor.click("Show your uploads")
    expect(visitor.banner).to_contain_text("my-baseline → my-candidate")
    expect(files_in_view(visitor)).to_have_text(["my-baseline", "my-candidate"])


def test_a_swap_moves_the_files_and_the_first_box_stays_the_baseline(visitor):
    visitor.open().upload(baseline=BASE, candidate=PASSING).click("Swap the two")
    expect(visitor.banner).to_contain_text("my-candidate → my-baseline")
    expect(files_in_view(visitor)).to_have_text(["my-candidate", "my-baseline"])
    drop(visitor, 1, "next.csv", BLOCKED)
    expect(visitor.banner).to_contain_text("my-candidate → next.csv")


def test_a_swap_does_not_outlive_its_files(visitor):
    visitor.open().upload(baseline=BASE, candidate=PASSING).click("Swap the two")
    visitor.click("Remove").click("Remove")
    expect(visitor.banner).to_contain_text("Upload a baseline run and a candidate run")
    drop(visitor, 0, "live.csv", PASSING)
    drop(visitor, 1, "next.csv", BLOCKED)
    expect(visitor.banner).to_contain_text("live.csv → next.csv")
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")


def test_files_dropped_together_are_one_run_and_the_next_drop_replaces_them(visitor):
    header, *rows = BLOCKED.splitlines(keepends=True)
    files = [
        {"name": f"{n}.csv", "mimeType": "text/csv", "buffer": (header + row).encode()} for n, row in enumerate(rows)
    ]
    visitor.open().upload(baseline=BASE, candidate=files)
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
    expect(files_in_view(visitor)).to_have_text(["my-baseline", "0.csv, 1.csv and 2 more"])
    visitor.upload(candidate=PASSING)
    expect(visitor.banner.locator(".pg-verdict")).to_contain_text("PASS")
    expect(files_in_view(visitor)).to_have_text(["my-baseline", "my-candidate"])
