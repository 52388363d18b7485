"""The dashboard with no mouse."""

import json
import re

import pytest
from playwright.sync_api import expect

HELP_CENTRE, GRADED = "?show=Sample:+Help+centre", "?show=Sample:+Graded+scores"


def start(visitor, path):
    visitor.open(path).main.focus()
    return visitor


def button(visitor, name):
    return visitor.page.get_by_role("button", name=name)


@pytest.mark.parametrize("path", [GRADED, *(page + HELP_CENTRE for page in ("groups", "latency", "runs", "questions"))])
def test_tab_goes_through_a_page_with_tables_and_out_at_its_end(visitor, path):
    address = start(visitor, path).page.url
    visitor.tab_to(visitor.page.get_by_role("link", name="Skip to main content"))
    assert visitor.page.url == address


def test_a_report_is_downloaded_and_a_regression_opened(visitor):
    start(visitor, HELP_CENTRE).tab_to(button(visitor, "Report")).press("Enter").tab_to(button(visitor, "JSON"))
    with visitor.page.expect_download() as started:
        visitor.press("Enter")
    assert json.loads(started.value.path().read_bytes())["verdict"] == "block"
    expect(visitor.settle().press("Escape").page.get_by_role("dialog")).to_be_hidden()
    visitor.tab_to(visitor.main.locator("canvas")).press("ArrowDown", "ArrowDown")
    visitor.tab_to(button(visitor, "Open the selected row")).press("Enter")
    expect(visitor.main).to_contain_text("3 of 13")


@pytest.mark.parametrize(
    ("path", "square", "link"),
    [
        (f"groups{GRADED}", "relevance in billing", "group=billing.*measure=relevance"),
        (f"scores{GRADED}&score=relevance", "5 → 4", "move=5.*4"),
    ],
)
def test_a_square_is_opened_from_its_list(visitor, path, square, link):
    start(visitor, path).tab_to(visitor.page.get_by_role("combobox", name="Open a square"))
    visitor.page.keyboard.type(square)
    visitor.press("ArrowDown", "Enter")
    expect(visitor.page).to_have_url(re.compile(f"/questions.*{link}"))


def test_the_queues_folded_choices_come_next_in_the_tab_order(visitor):
    start(visitor, f"questions{GRADED}")
    for title, inside in (("Correct scores", "input"), ("Leak", "button")):
        fold = visitor.main.locator("details").filter(has_text=title)
        visitor.tab_to(fold).press("Enter").press("Tab")
        expect(fold.locator(inside).first).to_be_focused()
