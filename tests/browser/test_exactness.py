import io
import zipfile

import pytest
from playwright.sync_api import expect

from gate.lab import presets
from tests.small_runs import BASE, PASSING, check
from tests.test_lab import PROMISED

SECTIONS = {
    "Latency limit": presets.LATENCY_LIMIT,
    "Group average": presets.GROUP_AVERAGE,
    "Percentile": presets.PERCENTILE,
}


def open_section(visitor, section):
    """With no runs loaded."""
    return visitor.open(f"exactness?show=Your+uploads&section={section}")


def switch(visitor, section):
    visitor.page.get_by_role("tab", name=section).click()
    return visitor.settle()


def expect_verdicts(visitor, words):
    shown = visitor.main.locator(".pg-workings .pg-would").filter(visible=True)
    expect(shown).to_contain_text([f"would {word}" for word in words.split()])
    expect(shown).to_have_count(len(words.split()))


@pytest.mark.parametrize("section", SECTIONS)
def test_presets_work_with_nothing_loaded(visitor, section):
    open_section(visitor, section)
    for preset in SECTIONS[section]:
        visitor.click(preset.title)
        expect(visitor.main).to_contain_text(preset.notice)
        expect_verdicts(visitor, PROMISED[preset.title])
    expect(visitor.main.locator(".vega-embed .marks")).to_have_count(0 if section == "Group average" else 1)
    expect(visitor.banner).to_contain_text("No verdict yet")


def test_nonsense_steps_and_the_sweep(visitor):
    open_section(visitor, "Latency limit")
    for text, message in [
        ("", "must be a number"),
        ("-1", "must be above zero"),
        ("1e999999", "must have an exponent"),
        ("1/0", "must not divide by zero"),
        ("9" * 10_000, "must be at most 100 characters"),
    ]:
        visitor.type("Candidate, ms", text)
        expect(visitor.main).to_contain_text(f"Candidate, ms {message}")
    visitor.click("+1 float")
    expect(visitor.main.locator(".pg-would")).to_have_count(0)

    visitor.type("Candidate, ms", "121.2").click("−1 float")
    expect_verdicts(visitor, "pass pass pass")
    switch(switch(visitor, "Your runs"), "Latency limit")
    expect(visitor.page.get_by_role("textbox", name="Candidate, ms")).to_have_value("121.19999999999999")

    # Few of this ratio's limits can be written down, which keeps the sweep short.
    visitor.type("Allowed ratio", "102/101").click("Judge all")
    expect(visitor.main).to_contain_text("0 of 99")


def test_a_find_loads_downloads_and_opens_in_what_if(visitor):
    visitor.open("exactness?section=Group+average")
    official = visitor.banner.inner_text()
    visitor.main.get_by_text("Sums where order decides").click()
    expect(visitor.main).to_contain_text("With groups of 10, 10 and 10")
    visitor.click("against")
    expect(visitor.main).to_contain_text("Floats, groups reversed")

    archive = zipfile.ZipFile(io.BytesIO(visitor.download("Download as two runs")))
    decision = check(*map(archive.read, archive.namelist()))
    assert (decision.verdict, decision.questions) == ("pass", 30)

    visitor.click("Open in what-if")
    visitor.page.wait_for_url("**/policy*")
    expect(visitor.main).to_contain_text(decision.policy.name.removeprefix("Synthetic: "))
    assert visitor.banner.inner_text() == official


def test_your_runs_on_the_limit(visitor):
    open_section(visitor, "Your runs")
    expect(visitor.main).to_contain_text("This needs two runs")
    visitor.upload(baseline=BASE.replace("100", "101"), candidate=PASSING.replace("110", "121.2"))
    expect(visitor.main).to_contain_text("The arithmetic decides latency")
    expect_verdicts(visitor, "pass pass pass pass block block")
    expect(visitor.banner).to_contain_text("PASS")
    switch(visitor, "Percentile")
    assert "section=Percentile" in visitor.page.url
