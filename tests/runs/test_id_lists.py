"""Every way of writing a list of ids gives the same figures, and anything else is a problem that names its row."""

import io
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import gate
from gate.runs.id_lists import read_id_lists
from tests.ranked_runs import ALSO_FOUND, FIRST_LOST, FOUND, RECALL, judged, means, renamed, rows, without
from tests.readers.files import parquet, workbook
from tests.small_runs import kinds

ONE_LOST = (1, Fraction(5, 6))
BY_KEY = '[columns]\nretrieved = { column = "retrieved_ids", key = "doc" }\n'
GOLD = '[columns]\nrelevant = "gold"\n'


def as_csv(run):
    return pd.DataFrame(run).to_csv(index=False)


def respelled(run, spell):
    return [{name: spell(cell) if isinstance(cell, list) else cell for name, cell in row.items()} for row in run]


def as_workbook(run):
    return workbook(results=[list(run[0]), *(list(row.values()) for row in respelled(run, "\n".join))])


def pandas_parquet(run):
    sink = io.BytesIO()
    pd.DataFrame(run).to_parquet(sink)
    return sink.getvalue()


FORMATS = {"JSON Lines": list, "JSON": json.dumps, "pandas CSV": as_csv, "Parquet": pandas_parquet}
SPELLINGS = FORMATS | {
    "JSON in CSV": lambda run: as_csv(respelled(run, json.dumps)),
    "NumPy CSV": lambda run: as_csv(respelled(run, np.array)),
    "typed": lambda run: as_csv(respelled(run, lambda ids: ", ".join(map(str, ids)))),
    "Excel": lambda run: as_workbook(respelled(run, lambda ids: list(map(str, ids)))),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", [str, lambda name: int(name, 36)], ids=["texts", "numbers"])
def test_each_spelling_against_json_lines(spelling, name):
    base, candidate = (respelled(rows(run), lambda ids: list(map(name, ids))) for run in (FOUND, FIRST_LOST))
    decision = judged(base, SPELLINGS[spelling](candidate))
    assert (decision.verdict, means(decision), decision.regressions, kinds(decision)) == ("block", ONE_LOST, ["q0"], [])


@pytest.mark.parametrize("container", [list, tuple, np.array])
def test_data_frames(container):
    base, candidate = (pd.DataFrame(respelled(rows(run), container)) for run in (FOUND, FIRST_LOST))
    assert means(gate.compare(base, candidate, {"scores": {"recall@2": {}}})) == ONE_LOST


def read(cell, key=None, *, graded=False):
    lists = read_id_lists(pa.chunked_array([[cell]], pa.string()), key, graded=graded)
    return "invalid" if lists.invalid[0] else "gap" if lists.gaps[0] else lists.of_rows([0])[0]


@pytest.mark.parametrize(
    ("cell", "ids"),
    [
        *((cell, ["a", "b"]) for cell in ("a, b", "a;b;", "a | b", "a\r\nb", "a，b", "[a, b]", "\"a\", 'b'")),
        *((cell, ["a", "b"]) for cell in ("('a', 'b')", "['a'\n 'b']", "[np.str_('a'), np.str_('b')]")),
        *((cell, ["3", "17"]) for cell in ("[3, 17]", "[ 3 17]", "[ 3. 17.]", "[3.0, 17.0]", "tensor([ 3, 17])")),
        ("[ 3 17 -1 -1]", ["3", "17", "-1", "-1"]),
        ("""["it's", 'a "b"', 'c, d']""", ["it's", 'a "b"', "c, d"]),
        ('["\\u4e2d", null, "b"]', ["中", None, "b"]),
        ("[]", []),
        *((cell, "gap") for cell in (None, " ", "nan", "timeout")),
        *((cell, "invalid") for cell in ('["a", "b', "[1 2 ... 9]", "['a', ...]", '[["a"]]', "[true]", "true")),
        *((cell, "invalid") for cell in ("{'a', 'b'}", '{"a": 1}', '[{"doc": "a"}]')),
    ],
)
def test_one_cell(cell, ids):
    assert read(cell) == ids


@pytest.mark.parametrize(
    ("cell", "key", "ids"),
    [
        ('[{"doc": "a", "score": 0.5}, {"doc": "b"}]', "doc", ["a", "b"]),
        ("[{'doc': 3, 'seen': True}, {'doc': 17}]", "doc", ["3", "17"]),
        ("""[{'doc': "it's"}]""", "doc", ["it's"]),
        ('[{"doc": "2024-01-01"}, {"doc": 7}]', "doc", ["2024-01-01", "7"]),
        ('[{"meta": {"source": "a"}}]', "meta.source", ["a"]),
        ('[{"meta.source": "a"}]', "meta.source", ["a"]),
        ('[{"doc": "a"}, {"title": "b"}]', "doc", "invalid"),
        ('[{"doc": "a"}]}\n{"cell": []', "doc", "invalid"),
    ],
)
def test_one_cell_of_objects(cell, key, ids):
    assert read(cell, key) == ids


def as_objects(lists):
    return [[{"doc": name, "type": "pdf", "score": 1 / rank} for rank, name in enumerate(ids, 1)] for ids in lists]


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_objects_with_a_key(write):
    decision = judged(write(rows(as_objects(FOUND))), write(rows(as_objects(FIRST_LOST))), BY_KEY + RECALL)
    assert (means(decision), list(decision.measures)) == (ONE_LOST, ["recall@2", "hit@2", "mrr@2"])


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_a_blank_among_lists_of_objects_is_a_gap(write):
    candidate = rows([None, *as_objects(FOUND[1:])])
    assert kinds(judged(rows(FOUND), write(candidate), BY_KEY + RECALL)) == ["score_gap"]


def test_objects_without_a_key_are_told_how_to_name_one():
    problem, _ = judged(rows(as_objects(FOUND)), rows(as_objects(FIRST_LOST))).problems
    assert (problem.kind, "key = " in problem.policy_lines) == ("invalid_retrieved", True)


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
def test_a_relevant_object_with_a_grade_of_zero_is_not_relevant(write):
    relevant = [[{"doc": f"d{row}", "relevance": 2}, {"doc": "y", "relevance": 0}] for row in range(6)]
    policy = '[columns]\nrelevant = { column = "relevant_ids", key = "doc" }\n' + RECALL
    assert means(judged(write(rows(FOUND, relevant)), write(rows(FIRST_LOST, relevant)), policy)) == ONE_LOST


@pytest.mark.parametrize("write", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize("questions", [6, 120], ids=["few ids", "many ids"])
@pytest.mark.parametrize(("column", "policy"), [("relevant_ids", ""), ("gold", GOLD)], ids=["by name", "by policy"])
def test_graded_objects_whose_ids_are_named_like_columns(write, questions, column, policy):
    ids = ["leak", "leak_policy", "error", "ok", "a.b", *(f"d{row}" for row in range(5, questions))]
    grades = [{name: 1, "x": 0} for name in ids]
    base = write(renamed(rows([[name] for name in ids], grades), relevant_ids=column))
    candidate = write(renamed(rows([["x", name] for name in ids], grades), relevant_ids=column))
    decision = judged(base, candidate, f'ignore = ["hit@1", "recall@1", "mrr@1"]\n{policy}{RECALL}')
    assert (decision.verdict, means(decision), kinds(decision)) == ("pass", (1, 1), [])


@pytest.mark.parametrize("write", [list, json.dumps, as_csv])
@pytest.mark.parametrize(("column", "policy"), [("gold_ids", ""), ("gold", GOLD)])
def test_graded_objects_mixed_with_lists_and_single_ids(write, column, policy):
    relevant = [{"d0": 2}, ["d1"], "d2", {"d3": 1, "x": 0}, ["d4", "d4"], {"d5": 0.5}]
    base, candidate = (write(renamed(rows(run, relevant), relevant_ids=column)) for run in (FOUND, FIRST_LOST))
    assert means(judged(base, candidate, policy + RECALL)) == ONE_LOST


def test_a_parquet_map():
    table = pa.Table.from_pylist(without(rows(FIRST_LOST), "relevant_ids"))
    grades = pa.array([[(f"d{row}", 2), ("y", 0)] for row in range(6)], pa.map_(pa.string(), pa.int8()))
    decision = judged(without(rows(FOUND), "relevant_ids"), parquet(table.append_column("gold_ids", grades)))
    assert means(decision) == ONE_LOST


def test_an_object_that_holds_more_than_an_id_still_reports_its_leak():
    def run(lists, leak):
        return renamed(rows(lists, [{"doc": f"d{row}", "leak": leak} for row in range(6)]), relevant_ids="gold")

    policy = '[columns]\nrelevant = { column = "gold", key = "doc" }\n' + RECALL
    decision = judged(run(FOUND, False), run(ALSO_FOUND, True), policy)
    assert (decision.verdict, decision.reasons, means(decision)) == ("block", ["leak"], (1, 1))


def test_a_relevant_id_with_a_comma_stays_whole_if_a_run_retrieved_it():
    relevant = ["Refunds, returns", "a, b"]
    decision = judged(rows([["Refunds, returns"], ["a", "b"]], relevant), rows([["x"], ["b", "a"]], relevant))
    assert (means(decision), decision.regressions) == ((1, Fraction(1, 2)), ["q0"])


@pytest.mark.parametrize("cell", ['["d3", "x', [["d3"]], True, "Error: timed out"])
def test_a_cell_that_is_no_list(cell):
    decision = judged(rows([*FOUND[:3], cell, *FOUND[4:]]), rows(ALSO_FOUND))
    assert [(problem.kind, problem.file, problem.examples) for problem in decision.problems] == [
        ("invalid_retrieved", "base", ("q3",))
    ]
    assert decision.verdict == "undecided"


@pytest.mark.parametrize("write", [list, json.dumps, as_csv])
@pytest.mark.parametrize("grade", ["high", 'a "2"', 1e300])
def test_a_grade_that_is_no_number(write, grade):
    grades = [{f"d{row}": grade if row == 3 else 1} for row in range(6)]
    decision = judged(write(rows(FOUND, grades)), rows(ALSO_FOUND))
    assert [(problem.kind, problem.examples) for problem in decision.problems] == [("invalid_relevant", ("q3",))]


@pytest.mark.parametrize("name", ["recall@0", "map@5"])
@pytest.mark.parametrize("direction", ["", 'better = "higher"'])
def test_an_unknown_measure_is_told_the_known_ones(name, direction):
    decision = judged(rows(FOUND), rows(ALSO_FOUND), f'[scores."{name}"]\n{direction}')
    said = " ".join([*decision.problems[0].examples, decision.problems[0].remedy])
    assert (decision.verdict, "ndcg@k for a k from 1" in said) == ("undecided", True)
