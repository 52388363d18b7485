"""The standing reviews file: out of one dashboard, and into another that has never seen the log."""

from playwright.sync_api import expect

from tests.browser.driver import dashboard
from tests.review.standing_files import OLD, RERUN, standing_file


def test_an_uploaded_file_carries_its_reviews_to_a_rerun_and_grows(visit, tmp_path):
    reviews = standing_file(tmp_path, "policy1", {"ok": "true"})
    with dashboard(tmp_path) as (url, _):
        visitor = visit(url).open().upload(baseline=OLD, candidate=RERUN, reviews=reviews)
        expect(visitor.banner).to_contain_text("As judged: BLOCK. After review: PASS, 1 corrected.")
        expect(visitor.banner).to_contain_text("The judge agrees with the reviews on 1 of 2 results")
        visitor.go("Questions").type("Your name", "QA")
        expect(visitor.main).to_contain_text("1 question carried over")
        visitor.main.get_by_role("radio", name="to review").click()
        expect(visitor.main).to_contain_text("0 of 3 reviewed")
        expect(visitor.settle().click("Agree with the judge").banner).to_contain_text("on 3 of 4 results")
        grown = visitor.download("Download the reviews").decode()
    assert grown.startswith(reviews)
    assert len(grown.splitlines()) == len(reviews.splitlines()) + 2


def test_a_folder_takes_its_reviews_even_in_an_open_tab_and_withholds_their_leak(visit, tmp_path):
    folder = tmp_path / "runs"
    folder.mkdir()
    for name, text in {"baseline": OLD, "candidate": RERUN}.items():
        (folder / f"{name}.csv").write_text(text, "utf-8")
    with dashboard(tmp_path, folder) as (url, _):
        visitor = visit(url).open()
        expect(visitor.banner).to_contain_text("Critical question policy1 now fails")
        (folder / "reviews.csv").write_text(standing_file(tmp_path, "faq3", {"leak": "true"}), "utf-8")
        visitor.go("Groups")
        expect(visitor.banner).to_contain_text("The candidate leaked on faq3")
        expect(visitor.go("Questions").main).to_contain_text("Show the leaked text")
        assert "CANARY" not in visitor.page.content()
        expect(visitor.go("Sign-off").main).to_contain_text("can only be held")
        visitor.open("?baseline=baseline.csv&candidate=candidate.csv")
        expect(visitor.banner).to_contain_text("The candidate leaked on faq3")

        expect(visitor.choose("Reviews file", "None").banner).to_contain_text("without the folder's reviews")
