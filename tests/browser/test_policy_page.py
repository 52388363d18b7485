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


def saved(visitor, button):
    policy = parse_policy(visitor.click(button).download("Download policy.toml"))
    visitor.page.get_by_role("dialog").get_by_role("button", name="Close").click()
    visitor.settle()
    return policy


def test_the_examples_run_beside_a_sample_and_not_beside_your_own_runs(visitor):
    visitor.open("policy?section=What-if")
    official = visitor.banner.inner_text()
    for preset, verdict, why in [
        ("policy1 not critical", "would block", "The group average of the pass rate fell from 83.3% to 50.0%."),
        ("at 120 ms", "would pass", "All 4 rules pass"),
        ("at 121 ms", "would block", "over the limit of 120 ms"),
        ("At least 2 per group", "would be undecided", "fewer than 2 questions"),
    ]:
        visitor.click(preset)
        for text in (verdict, why, "Four-question sample"):
            expect(panel(visitor)).to_contain_text(text)
        assert visitor.banner.inner_text() == official
    visitor.click("Close the example")
    expect(panel(visitor)).to_contain_text("Nothing is edited yet")
    base, candidate = (sheet.replace("faq", HOSTILE) for sheet in (BASE, PASSING))
    visitor.upload(baseline=base, candidate=candidate)
    expect(visitor.main).not_to_contain_text("four-question sample")
    visitor.type("Weight", "2").choose("Candidate result", "fail")
    expect(panel(visitor)).to_contain_text(f"the weight of {HOSTILE} from 1 to 2")
    assert not [address for address in visitor.requests if "fetched" in address]


def test_a_shown_score_is_judged_limited_edited_and_saved_as_typed(visitor):
    base, candidate = (f"id,group,{HOSTILE}\na,g,5\nb,g,{score}\n" for score in (4, 3))
    visitor.open("policy?section=What-if").upload(baseline=base, candidate=candidate).click("Judge it as a score")
    expect(panel(visitor)).to_contain_text("no verdict")
    visitor.choose("Better direction", "higher")
    expect(panel(visitor)).to_contain_text("fell from 4.50 to 4.00")
    visitor.type("Candidate score", "4")
    expect(panel(visitor)).to_contain_text("from 5 to 4")
    visitor.type("Lowest mean", "4").type("Worsening allowed", "").type("Reason for the change", "First")
    expect(visitor.main).not_to_contain_text("max_")
    visitor.page.get_by_role("textbox", name="Lowest mean").fill("4.25")
    visitor.page.get_by_role("textbox", name="Reason for the change").fill("Second")
    policy = saved(visitor, "Save the edited policy")
    limits = policy.rules[f"scores.{HOSTILE}"]
    assert (policy.reason, limits["floor"], limits["max_worse"]) == ("Second", 4.25, None)
    assert not [address for address in visitor.requests if "fetched" in address]


def test_an_edit_is_checked_kept_downloaded_and_dropped(visitor):
    visitor.open("policy")
    replaced = parse_policy(visitor.download("Download this policy"))
    expect(visitor.main).to_contain_text(replaced.fingerprint)
    section(visitor, "What-if")
    for typed, message in [("1/0", "must not divide by zero"), ("9" * 10_000, "at most 100"), ("", "must be a number")]:
        visitor.type("Ratio allowed", typed)
        expect(panel(visitor)).to_contain_text(message)
        expect(panel(visitor)).to_contain_text("no verdict")
    visitor.type("Ratio allowed", "1.05")
    visitor.click("Save the edited policy")
    expect(visitor.main).to_contain_text("Write a reason first")
    visitor.type("Reason for the change", "Users notice 5%")
    expect(panel(visitor).locator(".pg-supposed")).to_be_in_viewport()
    edited = saved(visitor, "Save the edited policy")
    assert (edited.reason, edited.replaces) == ("Users notice 5%", replaced.fingerprint)

    visitor.go("Setup")
    assert parse_policy(visitor.download("Download policy.toml")) == replaced
    section(visitor.go("Policy"), "What-if")
    expect(visitor.page.get_by_role("textbox", name="Ratio allowed")).to_have_value("1.05")
    visitor.sample("One leak")
    expect(panel(visitor)).to_contain_text("Nothing is edited yet")
    expect(visitor.page.get_by_role("textbox", name="Ratio allowed")).to_have_value("1.2")


def test_calibration_offers_a_policy_only_for_runs_of_one_system(visitor):
    visitor.open("policy?section=Calibration").sample("Help centre")
    expect(visitor.main).to_contain_text("look like two different systems")
    expect(visitor.main).not_to_contain_text("Chance alone")
    expect(visitor.page.get_by_role("button", name="Save the noise-aware policy")).to_have_count(0)
    base, candidate = from_results(large=("000" + "1" * 57, "1" * 60), small=("1" * 10, "0" + "1" * 9))
    visitor.upload(baseline=base, candidate=candidate.replace(",101", ",100"))
    expect(visitor.main).to_contain_text("Chance alone does that")
    visitor.type("Reason for the change", "Two runs of one system")
    proposed = saved(visitor, "Save the noise-aware policy")
    assert proposed.replaces == Policy().fingerprint
    assert proposed.rules["macro_regression"]["max_drop"] > 0
    expect(visitor.banner).to_contain_text("BLOCK")
