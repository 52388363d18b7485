import pytest

from tests.readers.files import run_of, values, workbook
from tests.small_runs import BASE, PASSING, check, with_column

BEFORE = with_column(BASE, "tokens", 1200)


@pytest.mark.parametrize("written", ["1 200", "1\u202f200", "1'200", "\uff11\uff12\uff10\uff10", '"1,200.0"'])
def test_a_cost_or_a_latency_as_people_write_it(written):
    assert check(BEFORE, with_column(PASSING, "tokens", written), "[costs.tokens]").measures["tokens"].candidate == 1200
    assert values(run_of(f"id,latency_ms\na,{written}\n"), "latency") == [1200]


@pytest.mark.parametrize("written", [['"2,400"'], ["870", "2.400", "950", "3.100"]])
def test_a_cost_that_reads_two_ways_is_named_as_such(written):
    decision = check(BEFORE, with_column(PASSING, "tokens", *written), "[costs.tokens]")
    assert decision.verdict == "undecided"
    assert "either thousands or decimals" in decision.problems[0].message


@pytest.mark.parametrize(("tokens", "is_a_gap"), [("1.201", True), (1.201, False)])
def test_text_with_a_dot_is_in_doubt_beside_decimal_commas(tokens, is_a_gap):
    run = run_of(workbook(Run=[["id", "f1", "tokens"], ["a", "0,5", tokens]]), "[costs.tokens]")
    assert [score.gaps.tolist() for score in run.scores.values()] == [[is_a_gap]]
