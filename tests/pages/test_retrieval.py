import pytest

SAMPLE = "show=sample-help-centre"


def test_review_says_where_the_faults_lie_and_whether_better_retrieval_would_help(visitor):
    page = visitor.open(f"?{SAMPLE}").main
    assert "88 of 300 answers are unchanged" in page
    assert "missed every relevant passage for 7 of its 43 failed answers" in page


@pytest.mark.parametrize("part", ["_fault_retrieval", "Regressed with = lost evidence: look at retrieval"])
def test_a_fault_opens_its_questions_with_both_ranked_lists(visitor, part):
    page = visitor.open(f"questions?{SAMPLE}&slice={part}").main
    assert "1 of 7" in page and "The right passage fell from rank 2 to not found." in page
    assert sum("✓ relevant" in row for row in visitor.texts(".pg-ranked")) == 1
    assert "Guests can see only the projects shared with them." in visitor.texts(".pg-ranked")[1]


def test_the_queue_opens_on_the_answer_that_only_the_judge_changed(visitor):
    page = visitor.open(f"questions?{SAMPLE}&change=to review").main
    assert "so look at the judge" in page
