import json

import pytest

from gate.explore.faults import Faults, FoundAndPassed, SameAnswers
from gate.explore.question_list import QuestionList
from gate.reports import render
from tests.ranked_runs import FOUND, judged, rows


def faults_of(base, candidate, policy=""):
    return Faults(QuestionList(judged(base, candidate, policy).figures.paired))


def kind(before, after):
    """Of a question that went from pass to fail."""
    base, candidate = [{"id": "q", "ok": True, **before}], [{"id": "q", "ok": False, **after}]
    return faults_of(json.dumps(base), json.dumps(candidate)).kind_of(0)


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("Refunds take 30  Days.", "Refunds take", "retrieval"),
        ("Refunds take 30 days.", "Refunds take 130 days.", "retrieval"),
        ("Refunds take 30 days.", "take 30 days.", "generation"),
        ("Refunds take a month.", "Refunds take", "generation"),
        ("Refunds take 30 days.", None, "generation"),
    ],
)
def test_a_chunk_of_the_right_document_that_lost_the_expected_answer(before, after, expected):
    base, candidate = (
        rows(FOUND[:2], ok=[ok, True], answer=str(ok), expected="30 days", evidence=[text and [text], ["Other"]])
        for ok, text in ((True, before), (False, after))
    )
    assert faults_of(base, candidate).kind_of(0) == expected


def passage(name, score=0.5):
    return {"doc_id": name, "score": score}


@pytest.mark.parametrize(
    ("answers", "before", "after", "expected"),
    [
        ("aa", ["one"], ["one"], "judge"),
        ("aa", None, None, "judge"),
        ("aa", [passage("d1", 0.81)], [passage("d1", 0.82)], "judge"),
        ("aa", ["one"], ["two"], "retrieval"),
        ("aa", ["one"], ["one", "two"], "generation"),
        ("ab", ["one", "two"], ["one"], "retrieval"),
        ("ab", "one\n\ntwo", "two\n\none", "generation"),
        ("ab", [passage("d1", 0.81)], [passage("d1", 0.82)], "generation"),
        ("ab", ["one"], [], "retrieval"),
        ("ab", None, None, "unknown"),
        ("ab", ["one"], None, "unknown"),
        ((None, None), ["one"], ["one"], "generation"),
    ],
)
def test_by_evidence(answers, before, after, expected):
    assert kind({"answer": answers[0], "evidence": before}, {"answer": answers[1], "evidence": after}) == expected


@pytest.mark.parametrize(
    ("answer", "retrieved", "expected"),
    [
        ("a", ["d1", "d2", "x"], "judge"),
        ("b", ["d1", "x"], "retrieval"),
        ("b", ["d2", "d1"], "generation"),
        ("a", ["d2", "d1"], "generation"),
        ("b", None, "unknown"),
    ],
)
def test_by_relevant_ids(answer, retrieved, expected):
    before = {"answer": "a", "retrieved_ids": ["d1", "d2", "x"], "gold_ids": ["d1", "d2"]}
    assert kind(before, before | {"answer": answer, "retrieved_ids": retrieved}) == expected


def test_a_lower_rank_alone_is_a_fault_of_retrieval():
    base, candidate = rows(FOUND, answer="a", ok=True), rows([FOUND[0][::-1], *FOUND[1:]], answer="a", ok=True)
    assert faults_of(base, candidate, '[scores."mrr@2"]').ids["retrieval"] == ["q0"]


def test_the_counts_and_the_report():
    base = rows(FOUND, answer="a", ok=[True] * 5 + [False])
    lists = [FOUND[0], ["x"], FOUND[2], ["x"], *FOUND[4:]]
    candidate = rows(lists, answer=list("abbbaa"), ok=[False] * 3 + [True] * 3)[::-1]
    faults = faults_of(base, candidate)
    assert faults.same_answers == SameAnswers(total=3, graded_worse=1, graded_better=1)
    assert faults.found_and_passed == (FoundAndPassed(5, 1, 0, 0), FoundAndPassed(2, 2, 1, 1))
    assert json.loads(render("json", judged(base, candidate, "")))["faults"] == {
        "judge": ["q0"],
        "retrieval": ["q1"],
        "generation": ["q2"],
        "unknown": [],
    }
