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
def test_tab_goes_through_a_page_with_tables_and_out_at_its_end(regular, path):
    address = start(regular, path).page.url
    regular.tab_to(regular.page.get_by_role("link", name="Skip to main content"))
    assert regular.page.url == address


def test_a_report_is_downloaded_and_a_regression_opened(regular):
    start(regular, HELP_CENTRE).tab_to(button(regular, "Report")).press("Enter").tab_to(button(regular, "JSON"))
    with regular.page.expect_download() as started:
        regular.press("Enter")
    assert json.loads(started.value.path().read_bytes())["verdict"] == "block"
    expect(regular.settle().press("Escape").page.get_by_role("dialog")).to_be_hidden()
    regular.tab_to(regular.main.locator("canvas")).press("ArrowDown", "ArrowDown")
    regular.tab_to(button(regular, "Open the selected row")).press("Enter")
    expect(regular.main).to_contain_text("3 of 13")


@pytest.mark.parametrize(
    ("path", "square", "link"),
    [
        (f"groups{GRADED}", "relevance in billing", "group=billing.*measure=relevance"),
        (f"scores{GRADED}&score=relevance", "5 → 4", "move=5.*4"),
    ],
)
def test_a_square_is_opened_from_its_list(regular, path, square, link):
    start(regular, path).tab_to(regular.page.get_by_role("combobox", name="Open a square"))
    regular.page.keyboard.type(square)
    regular.press("ArrowDown", "Enter")
    expect(regular.page).to_have_url(re.compile(f"/questions.*{link}"))


def test_the_queues_folded_choices_come_next_in_the_tab_order(regular):
    start(regular, f"questions{GRADED}")
    for title, inside in (("Correct scores", "input"), ("Leak", "button")):
        fold = regular.main.locator("details").filter(has_text=title)
        regular.tab_to(fold).press("Enter").press("Tab")
        expect(fold.locator(inside).first).to_be_focused()
