import io
import zipfile

import pytest
from playwright.sync_api import expect

from gate.lab.catalogue import EXPERIMENTS
from tests.lab.test_lab import PROMISED
from tests.small_runs import BASE, PASSING, check


def open_section(visitor, section):
    """With no runs loaded."""
    return visitor.open(f"exactness?show=Your+uploads&section={section}")


def switch(visitor, section):
    visitor.page.get_by_role("tab", name=section).click()
    return visitor.settle()


def expect_verdicts(visitor, words):
    shown = visitor.main.locator(".pg-working .pg-would").filter(visible=True)
    expect(shown).to_contain_text([f"would {word}" for word in words.split()])
    expect(shown).to_have_count(len(words.split()))


@pytest.mark.parametrize("experiment", EXPERIMENTS, ids=lambda experiment: experiment.key)
def test_examples_work_with_nothing_loaded(visitor, experiment):
    open_section(visitor, experiment.title)
    for example in experiment.examples:
        visitor.click(example.title)
        expect(visitor.main).to_contain_text(example.notice)
        expect_verdicts(visitor, PROMISED[example.title])
    expect(visitor.banner).to_contain_text("No verdict yet")


def test_it_opens_on_a_case_where_floats_differ_and_is_readable_on_a_phone(visit, url):
    visitor = visit(url, width=390).open("exactness")
    expect(visitor.main).to_contain_text("121.2 > 1.2 * 101.0")
    expect_verdicts(visitor, "pass block block")
    widths = [cell.bounding_box()["width"] for cell in visitor.main.locator(".pg-digits > :nth-child(even)").all()]
    assert min(widths) > 200


def test_it_opens_on_your_runs_when_floats_differ_on_them(visitor):
    open_section(visitor, "Your runs")
    expect(visitor.main).to_contain_text("This needs two runs")
    visitor.go("Review").upload(baseline=BASE.replace("100", "101"), candidate=PASSING.replace("110", "121.2"))
    visitor.go("Exactness")
    expect(visitor.main).to_contain_text("The arithmetic decides the verdict")
    expect_verdicts(visitor, "pass pass pass pass block block")
    expect(visitor.banner).to_contain_text("PASS")
    switch(visitor, "Percentile")
    assert "section=Percentile" in visitor.page.url


def test_typed_numbers_are_checked_and_kept(visitor):
    open_section(visitor, "Latency limit").type("Candidate, ms", "1/0")
    expect(visitor.main).to_contain_text("Candidate, ms must not divide by zero")
    expect(visitor.main.locator(".pg-would")).to_have_count(0)
    visitor.type("Candidate, ms", "121.19999999999999")
    expect_verdicts(visitor, "pass pass pass")
    switch(switch(visitor, "Percentile"), "Latency limit")
    expect(visitor.page.get_by_role("textbox", name="Candidate, ms")).to_have_value("121.19999999999999")
    visitor.type("Allowed ratio", "2").click("Find another case")
    expect(visitor.main).to_contain_text("No disagreement turned up")


def test_a_found_case_downloads(visitor):
    open_section(visitor, "Group average").type("Group sizes", "20, 30").click("Find another case")
    expect_verdicts(visitor, "pass block")
    archive = zipfile.ZipFile(io.BytesIO(visitor.click("Download as two runs").download("lab-case.zip")))
    decision = check(*map(archive.read, archive.namelist()))
    assert (decision.verdict, decision.questions) == ("pass", 50)
    assert any(notice.kind == "arithmetic" for notice in decision.notices)
