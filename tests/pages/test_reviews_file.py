"""The standing reviews file: out of one dashboard, and into another that has never seen the log."""

from tests.review.standing_files import OLD, RERUN, standing_file


def test_an_uploaded_file_carries_its_reviews_to_a_rerun_and_grows(visitor, tmp_path):
    reviews = standing_file(tmp_path, "policy1", {"ok": "true"})
    visitor.open().upload(baseline=OLD, candidate=RERUN, reviews=reviews)
    assert "As judged: BLOCK. After review: PASS, 1 corrected." in visitor.banner
    assert "The judge agrees with the reviews on 1 of 2 results" in visitor.banner
    assert "1 question carried over" in visitor.go("Questions").type("Your name", "QA").main
    assert "0 of 3 reviewed" in visitor.switch("to review").main
    assert "on 3 of 4 results" in visitor.click("Agree with the judge").banner
    grown = visitor.download("Download the reviews").decode()
    assert grown.startswith(reviews)
    assert len(grown.splitlines()) == len(reviews.splitlines()) + 2


def test_a_folder_takes_its_reviews_even_in_an_open_tab_and_withholds_their_leak(team, visitor, tmp_path):
    team.keep_only({"baseline.csv": OLD, "candidate.csv": RERUN})
    assert "Critical question policy1 now fails" in visitor.open().banner
    team.write("reviews.csv", standing_file(tmp_path, "faq3", {"leak": "true"}))
    assert "The candidate leaked on faq3" in visitor.go("Groups").banner
    assert "Show the leaked text" in visitor.go("Questions").main
    assert b"CANARY" not in visitor.sent
    assert "can only be held" in visitor.go("Sign-off").main
    assert "The candidate leaked on faq3" in visitor.open("?baseline=baseline.csv&candidate=candidate.csv").banner
    assert "without the folder's reviews" in visitor.choose("Reviews file", "None").banner
