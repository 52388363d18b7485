from playwright.sync_api import expect

from gate.policy.file import parse_policy
from tests.phrases import phrase
from tests.small_runs import BASE, PASSING

HOSTILE = "![x](/fetched.png)<img src=/fetched.png>"


def panel(visitor):
    return visitor.main.locator(".pg-whatif-panel")


def test_an_edit_names_its_group_as_text_and_keeps_its_verdict_in_view(regular):
    base, candidate = (sheet.replace("faq", HOSTILE) for sheet in (BASE, PASSING))
    regular.open("policy?section=What-if").type("Ratio allowed", "1.05").type(
        "Reason for the change", "Users notice 5%"
    )
    expect(panel(regular).locator(".pg-supposed")).to_be_in_viewport()
    regular.upload(baseline=base, candidate=candidate).type("Weight", "2").choose("Candidate result", "fail")
    expect(panel(regular)).to_contain_text(f"the weight of {HOSTILE} from 1 to 2")
    assert not [address for address in regular.requests if "fetched" in address]


def test_a_shown_score_is_judged_limited_edited_and_saved_as_typed(regular):
    base, candidate = (f"id,group,{HOSTILE}\na,g,5\nb,g,{score}\n" for score in (4, 3))
    regular.open("policy?section=What-if").upload(baseline=base, candidate=candidate).click("Judge it as a score")
    expect(panel(regular)).to_contain_text("no verdict")
    regular.choose("Better direction", "higher")
    expect(panel(regular)).to_contain_text("fell from 4.50 to 4.00")
    regular.type("Candidate score", "4")
    expect(panel(regular)).to_contain_text("from 5 to 4")
    regular.type("Lowest mean", "4").type("Worsening allowed", "").type("Reason for the change", "First")
    expect(regular.main).not_to_contain_text(phrase("max_"))
    regular.page.get_by_role("textbox", name="Lowest mean").fill("4.25")
    regular.page.get_by_role("textbox", name="Reason for the change").fill("Second")
    policy = parse_policy(regular.click("Save the edited policy").download("Download policy.toml"))
    limits = policy.rules[f"scores.{HOSTILE}"]
    assert (policy.reason, limits["floor"], limits["max_worse"]) == ("Second", 4.25, None)
    assert not [address for address in regular.requests if "fetched" in address]
