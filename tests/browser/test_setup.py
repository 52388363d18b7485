"""From someone's own files to a verdict with one form, and the same verdict in CI."""

import json

from playwright.sync_api import expect

from tests.setup.setups import APRIL, MARCH, hand_kept
from tests.small_runs import as_bytes, check


def text(rows):
    return as_bytes(rows).decode()


def promptfoo_row(provider, number, leaked):
    checks = [{"pass": not leaked, "assertion": {"type": "not-contains", "metric": "no_leak"}}]
    case = {"vars": {"question": f"Question {number}?"}, "metadata": {"group": "faq", "critical": False}}
    return {
        "provider": {"id": "rag", "label": provider},
        "promptIdx": int(provider[1]),
        "testIdx": number,
        "testCase": case,
        "vars": case["vars"],
        "success": True,
        "failureReason": 0,
        "latencyMs": 50,
        "response": {"output": "An answer."},
        "gradingResult": {"pass": True, "componentResults": checks},
    }


def confirm_button(visitor):
    return visitor.page.get_by_role("button", name="Confirm").first


def set_up_march(visitor):
    visitor.open().upload(baseline=text(MARCH), candidate=text(APRIL))
    expect(visitor.main).to_contain_text("6 questions pair in 2 groups")
    return visitor.choose("Better", "higher").type("Pass mark", "4")


def test_a_hand_kept_sheet_takes_one_form_and_gives_a_policy_for_ci(visitor):
    set_up_march(visitor).type("Pass mark", "1/0")
    expect(visitor.main).to_contain_text('For "Rating", pass mark must not divide by zero.')
    expect(confirm_button(visitor)).to_be_disabled()
    expect(visitor.type("Pass mark", "4").main).to_contain_text("4, 5 → pass; 2, 3 → fail")
    expect(visitor.click("Confirm").banner).to_contain_text("BLOCK")
    in_ci = check(MARCH, APRIL, visitor.go("Setup").download("policy.toml"))
    assert in_ci.reasons == ["critical_regression", "macro_regression", "latency_regression"]
    expect(visitor.banner).to_contain_text(in_ci.policy.short_fingerprint)


def test_a_setup_survives_back_a_sample_and_a_new_candidate_but_not_other_files(visitor):
    set_up_march(visitor).go("Review").page.go_back()
    expect(visitor.settle().page.get_by_label("Pass mark", exact=True).first).to_have_value("4")
    visitor.click("Confirm").sample("One leak").click("Show your uploads")
    expect(visitor.banner).to_contain_text("Critical question C-0")
    expect(visitor.upload(candidate=text(hand_kept("555555", 1.1))).banner).to_contain_text("PASS")
    visitor.upload(baseline=text(hand_kept([90] * 6, 1))).upload(candidate=text(hand_kept([20] * 6, 1.1)))
    expect(visitor.banner).to_contain_text("No verdict yet")
    expect(visitor.main).to_contain_text("nothing is carried over")
    expect(confirm_button(visitor)).to_be_disabled()


def test_promptfoo_needs_only_the_baseline_provider(visitor):
    rows = [promptfoo_row(provider, n, (provider, n) == ("v2", 1)) for provider in ("v1", "v2") for n in range(3)]
    visitor.open().upload(baseline=json.dumps({"evalId": "e", "results": {"version": 3, "results": rows}}))
    visitor.choose("Baseline", "v1").choose("Candidate", "v2")
    expect(visitor.main).to_contain_text("Leaked on 0 of 3 rows of the baseline and 1 of 3 of the candidate")
    expect(visitor.click("Confirm").banner).to_contain_text("The candidate leaked on Question 1?")
