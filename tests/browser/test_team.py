from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.browser.team import LINK, RECORD, SAVE
from tests.browser.test_sign_off import fill_note, fill_sign_off
from tests.small_runs import BASE, BLOCKED, PASSING


def test_a_sign_off_is_there_for_a_new_server_and_never_turns_the_banner_green(revisit, team, team_url):
    team.keep_only({"1.csv": BASE, "2.csv": BLOCKED, "policy.toml": 'name = "Ours"'})
    visitor = fill_note(revisit(team_url).open("questions"), "generation", "Ignores the role").click(SAVE)
    expect(visitor.click("Previous").main).to_contain_text("generation: Ignores the role")
    fill_sign_off(visitor.go("Sign-off"), "Release anyway (override)", "Rollback is ready").click(RECORD)
    expect(visitor.banner).to_contain_text("Signed off")
    with team.serve() as (url, _):
        visitor = revisit(url).open()
        expect(visitor.banner).to_contain_text("release, overriding block, by on-call")
        expect(visitor.banner.locator(".pg-verdict")).to_contain_text("BLOCK")
        report = visitor.click("Report").download("HTML").decode()
        assert "Rollback is ready" in report
        assert "Ignores the role" in report
        team.write("policy.toml", 'off = ["critical_regression", "macro_regression"]')
        expect(visitor.open().banner).to_contain_text("Loosened since: “Critical questions” switched off")


def test_a_shared_server_without_sign_in_offers_uploads_only(revisit, team):
    # Chromium resolves any name under .localhost to loopback itself.
    with dashboard(team.home, team.folder, "--host", "team.localhost") as (url, _):
        visitor = revisit(url.replace("127.0.0.1", "team.localhost")).open(LINK)
        expect(visitor.banner).to_contain_text("uploads only")
        visitor.page.get_by_text("Upload runs").click()
        visitor.upload(baseline=BASE, candidate=PASSING)
        expect(visitor.banner).to_contain_text("PASS")
        expect(visitor.go("Sign-off").main).to_contain_text("uploads only")
