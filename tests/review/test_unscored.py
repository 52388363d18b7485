import pytest

from gate.explore.question_list import HIDDEN, QuestionList
from gate.review.queue import unscored
from tests.review.test_choices import NO_CHECKS, SCORED
from tests.small_runs import BASE, BLOCKED, check, with_column


@pytest.mark.parametrize(
    ("base", "candidate", "policy", "want"),
    [
        (BASE, BLOCKED, "", None),
        (BASE, BLOCKED.replace("110", "", 1), "", None),
        ("id,ok\na,\nb,true\nc,\n", "id,ok\na,true\nb,true\n", "", ["a"]),
        ("id,s\na,4\nb,3\n", "id,s\na,4\nb,\n", NO_CHECKS + SCORED, ["b"]),
    ],
)
def test_only_questions_that_both_runs_have_and_a_review_can_score_are_listed(base, candidate, policy, want):
    found = unscored(check(base, candidate, policy))
    assert (found and found.ids.to_pylist()) == want


def test_an_unscored_answer_that_may_have_leaked_is_withheld():
    candidate = with_column(BLOCKED.replace("faq1,faq,false,true,false", "faq1,faq,false,,maybe"), "answer", "CANARY")
    questions = QuestionList(unscored(check(with_column(BASE, "answer", "fine"), candidate)))
    assert questions.texts(questions.paired.candidate, "answer", questions.order) == [HIDDEN]
