"""The standing reviews file: out of one dashboard, and into another that has never seen the log."""

from playwright.sync_api import expect

from gate.review.log import Log
from gate.review.reviewed import under_review
from tests.browser.driver import dashboard
from tests.review.logs import choose
from tests.small_runs import BASE, BLOCKED, check, with_column

OLD, NEW = with_column(BASE, "answer", *"ABCD"), with_column(BLOCKED, "answer", "A", "B", "CANARY", "F")
RERUN = NEW.replace("110", "111")
UNUSED = f",,gone,,ok,true,QA,Kept for later,{'a' * 12},{'b' * 12}\r\n"


def standing_file(tmp_path, question, changes):
    log = Log(tmp_path / "another log")
    choose(log, check(OLD, NEW), question, candidate=changes)
    return under_review(check(OLD, NEW), None, log).csv().decode() + UNUSED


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
