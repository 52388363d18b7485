"""The script that a team would write for itself: five means from pytrec_eval, none of which may fall by over 0.02."""

import json
import sys
from pathlib import Path
from statistics import fmean

import pytrec_eval

# No list is longer than 20, so recip_rank is mrr@20.
MEASURES = {
    "hit@10": "success_10",
    "recall@10": "recall_10",
    "precision@10": "P_10",
    "mrr@20": "recip_rank",
    "ndcg@10": "ndcg_cut_10",
}


def read(path: str) -> tuple[dict[str, dict[str, float]], dict[str, dict[str, int]]]:
    run, qrels = {}, {}
    with Path(path).open() as lines:
        for row in map(json.loads, lines):
            run[row["id"]] = {name: -float(rank) for rank, name in enumerate(row["retrieved_ids"])}
            qrels[row["id"]] = dict.fromkeys(row["relevant_ids"], 1)
    return run, qrels


(base, qrels), (candidate, same_qrels) = map(read, sys.argv[1:3])
assert qrels == same_qrels
evaluator = pytrec_eval.RelevanceEvaluator(qrels, set(MEASURES.values()))
results = [evaluator.evaluate(run).values() for run in (base, candidate)]
means = {name: [fmean(row[key] for row in rows) for rows in results] for name, key in MEASURES.items()}
print(json.dumps(means))
sys.exit(1 if any(before - after > 0.02 for before, after in means.values()) else 0)
