import gzip
import random

import pytest

from gate.base.worked_out import RETRIEVAL_KINDS
from gate.readers import read_table
from tests.ranked_runs import ALSO_FOUND, FIRST_LOST, FOUND, by_pytrec_eval, by_question, judged
from tests.readers.files import refusal
from tests.small_runs import kinds

QRELS = "".join(f"q{topic} 0 d{topic} 1\n" for topic in range(6))


def run_file(lists):
    ranked = ((topic, rank, name) for topic, ids in enumerate(lists) for rank, name in enumerate(ids, 1))
    return "".join(f"q{topic} Q0 {name} {rank} {-rank} bm25\n" for topic, rank, name in ranked)


@pytest.mark.parametrize("seed", range(3))
def test_tied_scores_are_in_pytrec_evals_order(seed):
    draw, documents = random.Random(seed), [*(f"d{number}" for number in range(12)), "D3", "10", "9", "é"]
    # The first two are one number in 32 bits.
    values, topics = [1.0, 1.00000001, 1.000001, 2.5, -3e-5], [str(topic) for topic in range(40)]
    scores = {topic: {name: draw.choice(values) for name in draw.sample(documents, 10)} for topic in topics}
    grades = {topic: {name: draw.randint(-1, 3) for name in draw.sample(documents, 5)} for topic in topics[:-3]}
    lines = [f"{topic} Q0 {name} 1 {score} a\n" for topic in scores for name, score in scores[topic].items()]
    qrels = "".join(f"{topic} 0 {name} {grade}\n" for topic in grades for name, grade in grades[topic].items())
    policy = "".join(f'[scores."{kind}@4"]\n' for kind in RETRIEVAL_KINDS)
    decision = judged("".join(lines), "".join(draw.sample(lines, len(lines))), policy, qrels)
    assert decision.verdict == "pass"
    for kind in RETRIEVAL_KINDS:
        assert by_question(decision, f"{kind}@4") == pytest.approx(by_pytrec_eval(kind, 4, scores, grades))


@pytest.mark.parametrize(
    "save",
    [
        lambda text: gzip.compress(text.encode()),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace(" ", "\t").rstrip(),
        lambda text: f"# made by hand\n\n{text}\n",
        lambda text: text.replace(" -2 ", " -inf ").replace("Q0", "0"),
    ],
)
def test_ways_of_saving(save):
    decision = judged(save(run_file(FOUND)), save(run_file(FIRST_LOST)), questions=save(QRELS))
    assert (decision.verdict, decision.regressions, kinds(decision)) == ("block", ["q0"], [])


def test_a_topic_that_nobody_judged_is_left_out():
    assert judged(run_file(FOUND), run_file(FIRST_LOST), questions=QRELS.partition("\n")[2]).verdict == "pass"


def test_a_judged_topic_that_a_run_lacks_is_no_pass():
    assert kinds(judged(run_file(FOUND), run_file([[], *ALSO_FOUND[1:]]), questions=QRELS)) == ["unpaired"]
    assert kinds(judged(run_file(FOUND[:5]), run_file(ALSO_FOUND[:5]), questions=QRELS)) == ["not_run"]


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        (run_file(FOUND) + "q1 Q0 d9 3\n", "line 13 does not have 6 fields"),
        (run_file(FOUND) + "\nq1 Q0 d9 3 nan bm25\n", "line 14 has a score that is no number"),
        (QRELS + "q1 0 d9 high\n", "line 7 has a grade that is no number"),
    ],
)
def test_a_bad_line_is_named(content, fault):
    assert fault in refusal(content)


@pytest.mark.parametrize("table", ["id\t1\tok\t2\na\t1\ttrue\t1\n", "id;ok;top 5 of 10\na;1;x\n"])
def test_a_table_whose_header_only_looks_like_qrels(table):
    assert "ok" in read_table(table.encode()).data.column_names
