from playwright.sync_api import expect

from gate.policy.file import parse_policy
from gate.policy.model import Policy
from tests.small_runs import BASE, PASSING, from_results

HOSTILE = "![x](/fetched.png)<img src=/fetched.png>"


def section(visitor, name):
    visitor.page.get_by_role("tab", name=name).click()
    return visitor.settle()


def panel(visitor):
    return visitor.main.locator(".pg-whatif-panel")


def test_the_presets_run_on_the_sample_whatever_is_loaded(visitor):
    base, candidate = (sheet.replace("faq", HOSTILE) for sheet in (BASE, PASSING))
    visitor.open("policy?section=What-if").upload(baseline=base, candidate=candidate)
    official = visitor.banner.inner_text()
    for preset, verdict, why in [
        ("policy1 not critical", "would block", "The group average fell from 83.3% to 50.0%."),
        ("at 120 ms", "would pass", "All 4 rules pass"),
        ("at 121 ms", "would block", "over the limit of 120 ms"),
        ("At least 2 per group", "would be undecided", "fewer than 2 questions"),
    ]:
        visitor.click(preset)
        for text in (verdict, why, "Four-question sample"):
            expect(panel(visitor)).to_contain_text(text)
        assert visitor.banner.inner_text() == official
    visitor.click("Back to my runs")
    expect(panel(visitor)).to_contain_text("Nothing is edited yet")
    visitor.type("weights", "2").choose("Candidate result", "fail")
    expect(panel(visitor)).to_contain_text(f"the weight of {HOSTILE} from 1 to 2")
    assert not [address for address in visitor.requests if "fetched" in address]


def test_an_edit_is_checked_kept_downloaded_and_dropped(visitor):
    visitor.open("policy")
    replaced = parse_policy(visitor.download("Download this policy"))
    expect(visitor.main).to_contain_text(replaced.fingerprint)
    section(visitor, "What-if")
    for typed, message in [("1/0", "must not divide by zero"), ("9" * 10_000, "at most 100"), ("", "must be a number")]:
        visitor.type("max_ratio", typed)
        expect(panel(visitor)).to_contain_text(message)
        expect(panel(visitor)).to_contain_text("no verdict")
    visitor.type("max_ratio", "1.05")
    download = visitor.page.get_by_role("button", name="Download the edited policy")
    expect(download).to_be_disabled()
    visitor.type("Reason for the change", "Users notice 5%")
    expect(download).to_be_enabled()
    expect(panel(visitor).locator(".pg-supposed")).to_be_in_viewport()
    edited = parse_policy(visitor.download("Download the edited policy"))
    assert (edited.reason, edited.replaces) == ("Users notice 5%", replaced.fingerprint)

    visitor.go("Setup")
    assert parse_policy(visitor.download("Download policy.toml")) == replaced
    section(visitor.go("Policy"), "What-if")
    expect(visitor.page.get_by_role("textbox", name="max_ratio")).to_have_value("1.05")
    visitor.sample("One leak")
    expect(panel(visitor)).to_contain_text("Nothing is edited yet")
    expect(visitor.page.get_by_role("textbox", name="max_ratio")).to_have_value("1.2")


def test_calibration_offers_a_policy_only_for_runs_of_one_system(visitor):
    visitor.open("policy?section=Calibration").sample("Help centre")
    expect(visitor.main).to_contain_text("look like two different systems")
    expect(visitor.main).not_to_contain_text("chance alone")
    expect(visitor.page.get_by_role("button", name="Download the noise-aware policy")).to_have_count(0)
    base, candidate = from_results(large=("000" + "1" * 57, "1" * 60), small=("1" * 10, "0" + "1" * 9))
    visitor.upload(baseline=base, candidate=candidate.replace(",101", ",100"))
    expect(visitor.main).to_contain_text("chance alone could explain it")
    visitor.type("Reason for the change", "Two runs of one system")
    proposed = parse_policy(visitor.download("Download the noise-aware policy"))
    assert proposed.replaces == Policy().fingerprint
    assert proposed.rules["macro_regression"]["max_drop"] > 0
    expect(visitor.banner).to_contain_text("BLOCK")
