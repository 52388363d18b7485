from playwright.sync_api import expect


def test_it_is_readable_on_a_phone_and_the_link_names_its_section(revisit, url):
    visitor = revisit(url, width=390).open("exactness")
    shown = visitor.main.locator(".pg-working .pg-would").filter(visible=True)
    expect(shown).to_contain_text(["would pass", "would block", "would block"])
    expect(shown).to_have_count(3)
    widths = [cell.bounding_box()["width"] for cell in visitor.main.locator(".pg-digits > :nth-child(even)").all()]
    assert min(widths) > 200
    visitor.page.get_by_role("tab", name="Percentile").click()
    assert "section=percentile" in visitor.settle().page.url.lower()
