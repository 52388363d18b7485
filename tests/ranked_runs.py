"""Small runs that list what they retrieved, and pytrec_eval's figures for them."""

import pytrec_eval

from gate.explore.question_list import question_frame
from tests.small_runs import check

ONLY_QUALITY = 'off = ["leak", "critical_regression", "latency_regression"]\ngroups = ["all"]\n'
RECALL = '[scores."recall@2"]\n'
FOUND = [[f"d{number}", "x"] for number in range(6)]
ALSO_FOUND = [[f"d{number}", "y"] for number in range(6)]
FIRST_LOST = [["x", "y"], *ALSO_FOUND[1:]]

_TREC_NAMES = {"hit": "success", "recall": "recall", "precision": "P", "ndcg": "ndcg_cut"}


def rows(retrieved, relevant=None, **columns):
    """Unless told otherwise, question q3 should find d3. A column is a list, or one value for every row."""
    relevant = relevant or [[f"d{number}"] for number in range(len(retrieved))]
    columns = {"retrieved_ids": retrieved, "relevant_ids": relevant, **columns}
    return [
        {"id": f"q{row}"} | {name: cells[row] if isinstance(cells, list) else cells for name, cells in columns.items()}
        for row in range(len(retrieved))
    ]


def without(run, column):
    return [{name: cell for name, cell in row.items() if name != column} for row in run]


def renamed(run, **new_names):
    return [{new_names.get(name, name): cell for name, cell in row.items()} for row in run]


def judged(base, candidate=None, policy=RECALL, questions=None):
    return check(base, candidate, ONLY_QUALITY + policy, questions)


def means(decision, name="recall@2"):
    return decision.measures[name].base, decision.measures[name].candidate


def by_pytrec_eval(kind, k, scores, grades):
    """For each question with a relevant id. It has no mrr@k, which is its reciprocal rank unless that is below 1/k."""
    name = "recip_rank" if kind == "mrr" else f"{_TREC_NAMES[kind]}_{k}"
    grades = {question: graded for question, graded in grades.items() if max(graded.values(), default=0) > 0}
    results = pytrec_eval.RelevanceEvaluator(grades, {name}).evaluate(scores)
    return {question: 0 if kind == "mrr" and row[name] < 1 / k else row[name] for question, row in results.items()}


def by_question(decision, name):
    frame = question_frame(decision.shown).set_index("id")
    return frame[f"candidate_{name}"].dropna().to_dict()
