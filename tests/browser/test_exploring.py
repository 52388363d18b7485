import re

from playwright.sync_api import expect

HELP_CENTRE = "?show=Sample:+Help+centre"


def test_from_the_banner_through_the_broken_group_to_the_two_answers(visitor):
    visitor.open(HELP_CENTRE).go("Groups")
    expect(visitor.main).to_contain_text("permissions lost 6 of 12")
    visitor.click_row(0)
    expect(visitor.page).to_have_url(re.compile(r"/questions\?.*group=permissions"))
    expect(visitor.main).to_contain_text("1 of 12")
    expect(visitor.main.locator(".pg-answer")).to_contain_text(
        ["only the projects shared", "every project that is open"]
    )
    expect(visitor.main).to_contain_text("Evidence lost (1)")
    visitor.click("Next")
    expect(visitor.main).to_contain_text("2 of 12")
    visitor.click_row(5)
    expect(visitor.main.locator(".pg-question")).to_contain_text("子页面")


def test_a_regression_on_review_opens_its_answers(visitor):
    visitor.open(HELP_CENTRE).click_row(2)
    expect(visitor.main).to_contain_text("3 of 13")
    expect(visitor.press("n").main).to_contain_text("4 of 13")
    visitor.page.reload()
    expect(visitor.main).to_contain_text("4 of 13")


def test_filters_survive_a_page_switch_and_a_reload_and_search_stays_out_of_the_url(visitor):
    visitor.open(f"questions{HELP_CENTRE}").choose("Group", "permissions").type("Search", "guest")
    listed = visitor.page.get_by_role("button", name="as CSV")
    expect(listed).not_to_contain_text("12")
    label = listed.inner_text()
    visitor.go("Latency").page.go_back()
    expect(listed).to_have_text(label, use_inner_text=True)
    visitor.settle().go("Latency").go("Questions")
    expect(listed).to_have_text(label, use_inner_text=True)
    expect(visitor.page).to_have_url(re.compile("group=permissions"))
    assert "guest" not in visitor.page.url
    assert b"q289" in visitor.click("as CSV").download("questions.csv")
    visitor.page.reload()
    expect(visitor.main).to_contain_text("1 of 12")


def test_regrouping_is_exploration_and_opens_its_questions(visitor):
    visitor.open(f"groups{HELP_CENTRE}").choose("Group by", "language")
    expect(visitor.main).to_contain_text("does not touch the verdict")
    visitor.click_row(0)
    expect(visitor.page).to_have_url(re.compile("slice=language"))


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


def test_pages_say_what_to_add_when_columns_are_absent(visitor):
    visitor.open().upload(baseline="id,ok\na,true\nb,true\n", candidate="id,ok\na,false\nb,true\n")
    for title, text in (("Groups", "named group"), ("Questions", "answer and reason"), ("Latency", "latency_ms")):
        expect(visitor.go(title).main).to_contain_text(text)
