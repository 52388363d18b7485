from playwright.sync_api import expect

from tests.setup.setups import APRIL, MARCH
from tests.small_runs import as_bytes


def test_a_setup_survives_back(regular):
    regular.open().upload(baseline=as_bytes(MARCH).decode(), candidate=as_bytes(APRIL).decode())
    expect(regular.main).to_contain_text("6 questions pair in 2 groups")
    regular.choose("Better", "higher").type("Pass mark", "4").go("Review").page.go_back()
    expect(regular.settle().page.get_by_label("Pass mark", exact=True).first).to_have_value("4")
    expect(regular.click("Confirm").banner).to_contain_text("Critical question C-0")
