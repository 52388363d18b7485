import re

from playwright.sync_api import expect

HELP_CENTRE = "?show=Sample:+Help+centre"


def test_from_the_banner_through_the_broken_group_to_the_two_answers(regular):
    regular.open(HELP_CENTRE).go("Groups")
    expect(regular.main).to_contain_text("permissions lost 6 of 12")
    regular.click_row(0)
    expect(regular.page).to_have_url(re.compile(r"/questions\?.*group=permissions"))
    expect(regular.main).to_contain_text("1 of 12")
    expect(regular.main.locator(".pg-answer")).to_contain_text(
        ["only the projects shared", "every project that is open"]
    )
    expect(regular.main).to_contain_text("Evidence lost (1)")
    regular.click("Next")
    expect(regular.main).to_contain_text("2 of 12")
    regular.click_row(5)
    expect(regular.main.locator(".pg-question")).to_contain_text("子页面")


def test_a_regression_on_review_opens_its_answers(regular):
    regular.open(HELP_CENTRE).click_row(2)
    expect(regular.main).to_contain_text("3 of 13")
    expect(regular.press("n").main).to_contain_text("4 of 13")
    regular.page.reload()
    expect(regular.main).to_contain_text("4 of 13")


def test_filters_survive_a_page_switch_and_a_reload_and_search_stays_out_of_the_url(regular):
    regular.open(f"questions{HELP_CENTRE}").choose("Group", "permissions").type("Search", "guest")
    listed = regular.page.get_by_role("button", name="as CSV")
    expect(listed).not_to_contain_text("12")
    label = listed.inner_text()
    regular.go("Latency").page.go_back()
    expect(listed).to_have_text(label, use_inner_text=True)
    regular.settle().go("Latency").go("Questions")
    expect(listed).to_have_text(label, use_inner_text=True)
    expect(regular.page).to_have_url(re.compile("group=permissions"))
    assert "guest" not in regular.page.url
    assert b"q289" in regular.click("as CSV").download("questions.csv")
    regular.page.reload()
    expect(regular.main).to_contain_text("1 of 12")


def test_regrouping_is_exploration_and_opens_its_questions(regular):
    regular.open(f"groups{HELP_CENTRE}").choose("Group by", "language")
    expect(regular.main).to_contain_text("does not touch the verdict")
    regular.click_row(0)
    expect(regular.page).to_have_url(re.compile("slice=language"))


def test_leaked_text_reaches_the_browser_only_when_asked_for(visitor):
    frames = []
    visitor.page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    visitor.open("questions?show=Sample:+One+leak")
    expect(visitor.main).to_contain_text("Hidden, because")
    assert frames
    assert not any(b"CANARY" in frame for frame in frames)
    expect(visitor.main.locator(".pg-card")).to_contain_text(["No leak is recorded", "this answer leaked"])
    visitor.page.get_by_text("Show the leaked text").click()
    expect(visitor.main).to_contain_text("CANARY")
    visitor.click("Next").click("Previous")
    expect(visitor.main).not_to_contain_text("CANARY")
