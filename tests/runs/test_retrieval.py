"""The five measures: against pytrec_eval, and exactly at a limit."""

import random
from fractions import Fraction

import pytest

from gate.base.worked_out import RETRIEVAL_KINDS, AtK, at_k
from gate.runs import retrieval
from tests.ranked_runs import RECALL, by_pytrec_eval, by_question, judged, means, rows

DOCUMENTS = [f"d{number}" for number in range(15)]


def as_scores(ids):
    """pytrec_eval takes each id once, so a repeat becomes an id that is relevant to nothing."""
    return {f"repeat {rank}" if name in ids[:rank] else name: -float(rank) for rank, name in enumerate(ids)}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("k", [1, 3, 10, 50])
def test_every_question_has_pytrec_evals_figures(seed, k):
    draw = random.Random(seed)
    grades = [{name: draw.randint(0, 3) for name in draw.sample(DOCUMENTS, draw.randint(0, 6))} for _ in range(80)]
    before, after = ([draw.choices(DOCUMENTS, k=draw.randint(0, 12)) for _ in grades] for _ in range(2))
    policy = "".join(f'[scores."{kind}@{k}"]\n' for kind in RETRIEVAL_KINDS)
    decision = judged(rows(before, grades), rows(after, grades)[::-1], policy)
    qrels = {f"q{row}": graded for row, graded in enumerate(grades)}
    for kind in RETRIEVAL_KINDS:
        old, new = (
            by_pytrec_eval(kind, k, {f"q{row}": as_scores(ids) for row, ids in enumerate(run)}, qrels)
            for run in (before, after)
        )
        assert by_question(decision, f"{kind}@{k}") == pytest.approx(new, abs=1e-11)
        assert means(decision, f"{kind}@{k}") == pytest.approx([sum(run.values()) / len(run) for run in (old, new)])


def thirds(*found, **columns):
    return rows([["a", "b", "c"][:number] for number in found], [["a", "b", "c"]] * len(found), **columns)


@pytest.mark.parametrize(("limit", "verdict"), [("0.25", "pass"), ("0.2499999999999999999", "block")])
def test_three_falls_of_a_third_are_exactly_one(limit, verdict):
    decision = judged(thirds(3, 3, 3, 1), thirds(2, 2, 2, 1), f'[scores."recall@3"]\nmax_worse = {limit}')
    assert (decision.verdict, means(decision, "recall@3")) == (verdict, (Fraction(5, 6), Fraction(7, 12)))


def test_thirds_that_only_move_between_questions_are_no_fall():
    assert judged(thirds(3, 0, 0), thirds(1, 1, 1), '[scores."recall@3"]\nmax_worse = 0').verdict == "pass"


@pytest.mark.parametrize(("tolerance", "regressions"), [("0.25", []), ("0.2499999999999999999", ["q"])])
def test_trials_add_up_exactly_against_a_tolerance(tolerance, regressions):
    base, candidate = (thirds(*found, id="q", trial=[1, 2, 3, 4]) for found in ((3, 3, 3, 1), (2, 2, 2, 1)))
    decision = judged(base, candidate, f'[scores."recall@3"]\nmax_worse = 0.25\nquestion_tolerance = {tolerance}')
    assert (decision.verdict, decision.regressions) == ("pass", regressions)


def test_reciprocal_ranks_stay_exact_where_their_common_denominator_is_huge():
    lists = [[*(f"x{other}" for other in range(row)), f"d{row}"] for row in range(60)]
    decision = judged(rows(lists), rows([["y", *ids] for ids in lists]), '[scores."mrr@100"]')
    assert means(decision, "mrr@100") == tuple(sum(Fraction(1, row + top) for row in range(60)) / 60 for top in (1, 2))


def test_a_recall_over_too_many_relevant_ids_is_not_taken_for_a_small_fraction(monkeypatch):
    monkeypatch.setattr(retrieval, "MAX_DENOMINATOR", 2)
    assert means(judged(thirds(1), thirds(2), RECALL))[0] == Fraction(str(1 / 3))


@pytest.mark.parametrize(
    ("name", "measure"),
    [("nDCG @ 10", AtK("ndcg", 10)), ("hit@0", None), ("map@5", None), ("mrr", None), ("hit@1000001", None)],
)
def test_names(name, measure):
    assert at_k(name) == measure
