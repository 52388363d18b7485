"""The verdict is for the files that the sidebar shows."""

from tests.small_runs import BASE, BLOCKED, PASSING


def test_a_swap_moves_the_files_and_the_first_box_stays_the_baseline(visitor):
    visitor.open().upload(baseline=BASE, candidate=PASSING).click("Swap the two")
    assert "my-candidate → my-baseline" in visitor.banner
    assert visitor.texts(".pg-upload") == ["my-candidate", "my-baseline"]
    assert "my-candidate → next.csv" in visitor.drop("Candidate", "next.csv", BLOCKED).banner
    assert visitor.texts(".pg-upload") == ["my-candidate", "next.csv"]


def test_a_swap_does_not_outlive_its_files(visitor):
    visitor.open().upload(baseline=BASE, candidate=PASSING).click("Swap the two")
    assert "Upload a baseline run and a candidate run" in visitor.click("Remove").click("Remove").banner
    visitor.drop("Baseline", "live.csv", PASSING).drop("Candidate", "next.csv", BLOCKED)
    assert visitor.texts(".pg-upload") == ["live.csv", "next.csv"]
    assert "live.csv → next.csv" in visitor.banner
    assert "BLOCK" in visitor.verdict
