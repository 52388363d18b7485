import re

import pytest
from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.graded_runs import BASE, CANDIDATE, POLICY, many_scores
from tests.small_runs import as_bytes


def test_figures_show_on_every_page_with_no_policy_and_no_ok(visit, tmp_path):
    for name, run in (("one.csv", BASE), ("two.csv", CANDIDATE)):
        (tmp_path / name).write_text(run)
    with dashboard(tmp_path, tmp_path) as (url, _):
        visitor = visit(url).open("?baseline=one.csv&candidate=two.csv")
        expect(visitor.page).to_have_url(re.compile("/setup"))
        for title, text in (
            ("Review", "Measures, worst first (2)"),
            ("Groups", "The nearest is billing"),
            ("Scores", "The policy does not judge it"),
            ("Questions", "Invoice date?"),
            ("Latency", "latency_ms"),
            ("Runs", "two.csv"),
        ):
            expect(visitor.go(title).main).to_contain_text(text)
        (tmp_path / "policy.toml").write_text(POLICY)
        visitor.go("Review").choose("Policy file", "policy.toml")
        expect(visitor.main).to_contain_text("The mean relevance fell")


def test_from_review_through_a_score_and_a_label_to_the_answers(visitor):
    visitor.open().upload(policy=POLICY, baseline=BASE, candidate=CANDIDATE)
    expect(visitor.main).to_contain_text("Worse in this measure (3)")
    visitor.click_row(0, table=1)
    expect(visitor.main).to_contain_text("3 worse, 1 better and 2 the same")
    visitor.choose("Score or label", "outcome").click_square("refused → wrong")
    expect(visitor.main).to_contain_text("1 of 2")
    expect(visitor.main.locator(".pg-scores tbody tr")).to_have_text(
        ["outcomerefusedwrongchanged", "relevance51worse", "cost_usd0.10.3worse"]
    )
    visitor.page.go_back()
    expect(visitor.main).to_contain_text("2 questions went from “refused” to “wrong”")


def test_a_square_of_the_heat_map_opens_its_questions_and_next_follows_the_order(visitor):
    visitor.open().upload(policy=POLICY, baseline=BASE, candidate=CANDIDATE)
    visitor.go("Groups").click_square("relevance in billing")
    question = visitor.main.locator(".pg-question")
    expect(question).to_have_text("Invoice date?")
    visitor.click("Next")
    expect(question).to_have_text("Late fees?")
    visitor.go("Review").go("Questions")
    expect(visitor.page).to_have_url(re.compile("question=2"))
    visitor.choose("Order", "Best change first")
    expect(question).to_have_text("Refund rules?")


def test_a_block_that_may_be_noise_links_to_calibration(visitor):
    visitor.open().upload(policy=POLICY, baseline=BASE, candidate=CANDIDATE)
    expect(visitor.main).to_contain_text("This block may be noise")
    visitor.main.get_by_role("link", name="Calibrate the limits").click()
    expect(visitor.main).to_contain_text("This assumes that both runs are of the same system")


@pytest.mark.parametrize("measures", [1, 30])
def test_the_three_panels_stay_on_one_screen(visitor, measures):
    base, candidate, policy = many_scores(measures, falling=min(measures, 6))
    visitor.open().upload(policy=policy, baseline=as_bytes(base).decode(), candidate=as_bytes(candidate).decode())
    expect(visitor.main.locator(".st-key-evidence svg.marks")).to_have_count(2)
    expect(visitor.main.locator(".st-key-evidence")).to_be_in_viewport(ratio=1)
    expect(visitor.main.get_by_text("Measures, worst first")).to_be_in_viewport()


def test_on_a_phone_the_bars_have_the_whole_width(visit, url):
    visitor = visit(url, width=390).open()
    assert visitor.main.locator("svg.marks").first.bounding_box()["width"] > 330
