import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.small_runs import BASE, BLOCKED, PASSING


@pytest.fixture
def folder(tmp_path):
    runs = tmp_path / "runs"
    runs.mkdir()
    files = {"1.csv": BLOCKED.replace("110", "105"), "2.csv": BASE, "3.csv": BLOCKED, "policy.toml": 'name = "Ours"'}
    for name, text in files.items():
        (runs / name).write_text(text)
    return runs


def sign_off(visitor, choice, reason, name=None):
    visitor.go("Sign-off").page.get_by_text(choice, exact=True).click()
    if name:
        visitor.type("Your name", name)
    visitor.type("Reason", reason).click("Record the decision")


def test_a_shared_link_opens_the_same_comparison_and_says_what_changed(visit, folder, tmp_path):
    with dashboard(tmp_path, folder) as (url, _):
        author = visit(url).open()
        expect(author.banner).to_contain_text("2.csv → 3.csv · policy “Ours”")
        expect(author.go("Runs").main).to_contain_text("Questions that keep flipping (2)")
        expect(author.page).to_have_url(re.compile("seen=.+"))
        link = "?" + author.page.url.partition("?")[2]
        (folder / "4.csv").write_text(PASSING)
        reader = visit(url).open(link)
        expect(reader.banner).to_contain_text("2.csv → 3.csv")
        expect(reader.banner).not_to_contain_text("Changed since")
        (folder / "3.csv").write_text(PASSING)
        expect(reader.open(link).banner).to_contain_text("Changed since this link was made: 3.csv")
        (folder / "policy.toml").unlink()
        expect(reader.open(link).banner).to_contain_text("No verdict yet. This link names the policy policy.toml")
        (tmp_path / "outside.csv").write_text(PASSING)
        expect(reader.open("?baseline=2.csv&candidate=../outside.csv").banner).to_contain_text("cannot be found")


def test_a_sign_off_survives_a_restart_and_never_turns_the_banner_green(visit, folder, tmp_path):
    with dashboard(tmp_path, folder) as (url, _):
        visitor = visit(url).open("questions")
        visitor.page.get_by_text("generation", exact=True).click()
        visitor.type("Note", "Ignores the role").type("Your name", "on-call").click("Agree with the judge")
        expect(visitor.click("Previous").main).to_contain_text("generation: Ignores the role")
        sign_off(visitor, "Release anyway (override)", "Rollback is ready", "on-call")
        expect(visitor.banner).to_contain_text("Signed off")
    with dashboard(tmp_path, folder) as (url, _):
        visitor = visit(url).open()
        expect(visitor.banner).to_contain_text("release, overriding block, by on-call")
        expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
        report = visitor.click("Report").download("HTML").decode()
        assert "Rollback is ready" in report
        assert "Ignores the role" in report
        (folder / "policy.toml").write_text('off = ["critical_regression", "macro_regression"]')
        expect(visitor.open().banner).to_contain_text("Loosened since: “Critical questions” switched off")


def test_a_shared_server_without_sign_in_offers_uploads_only(visit, folder, tmp_path):
    # Chromium resolves any name under .localhost to loopback itself.
    with dashboard(tmp_path, folder, "--host", "team.localhost") as (url, _):
        visitor = visit(url.replace("127.0.0.1", "team.localhost")).open("?baseline=2.csv&candidate=3.csv")
        expect(visitor.banner).to_contain_text("uploads only")
        visitor.page.get_by_text("Upload runs").click()
        visitor.upload(baseline=BASE, candidate=PASSING)
        expect(visitor.banner).to_contain_text("PASS")
        expect(visitor.go("Sign-off").main).to_contain_text("uploads only")
